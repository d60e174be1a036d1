#include "analyzer/analyses/devices.h"

/* The union of some states, which come in the order of their beginnings. */
struct covered_time {
	uint64_t length, until;
};

struct device_watch {
	const struct trace *trace;
	const uint32_t *numbers;
	struct covered_time *kernels, *busy; /* for each device */
	struct device_times times;
};

const uint32_t *devices_number(struct model *model, uint32_t *count)
{
	const struct trace *trace = model->trace;
	uint32_t *numbers = model_alloc(model, trace->row_count * sizeof *numbers);
	g_autoptr(GHashTable) first_rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (uint32_t i = 0; i < trace->row_count; i++) {
		const struct trace_row *row = &trace->rows[i];
		if (!row->device)
			continue;
		char *key = g_strdup_printf("%u %.*s", row->task, devices_name_length(row), row->name);
		const uint32_t *known = g_hash_table_lookup(first_rows, key);
		numbers[i] = known ? *known : g_hash_table_size(first_rows);
		g_hash_table_insert(first_rows, key, &numbers[i]);
	}
	*count = g_hash_table_size(first_rows);
	return numbers;
}

static void cover(struct covered_time *covered, const struct state_track *state)
{
	uint64_t from = MAX(covered->until, state->begin);
	covered->until = MAX(from, MAX(state->end, state->other_end));
	covered->length += covered->until - from;
}

static void take_state(void *context, const struct model_row *row, const struct state_track *next)
{
	struct device_watch *watch = context;
	if (!watch->trace->rows[row->index].device)
		return;
	if (next->state == STATE_RUNNING)
		cover(&watch->kernels[watch->numbers[row->index]], next);
	if (next->state == STATE_RUNNING || next->state == STATE_MEMORY_TRANSFER)
		cover(&watch->busy[watch->numbers[row->index]], next);
}

static double length_until(const struct covered_time *covered, uint64_t end)
{
	return (double)(covered->length - MIN(covered->length, MAX(covered->until, end) - end));
}

static void finish(void *context)
{
	struct device_watch *watch = context;
	uint64_t end = trace_span(watch->trace).to;
	for (uint32_t i = 0; i < watch->times.count; i++) {
		watch->times.kernels += length_until(&watch->kernels[i], end);
		watch->times.most_kernels = MAX(watch->times.most_kernels, length_until(&watch->kernels[i], end));
		watch->times.busiest = MAX(watch->times.busiest, length_until(&watch->busy[i], end));
	}
}

const struct device_times *devices_attach(struct model *model)
{
	struct device_watch *watch = model_alloc(model, sizeof *watch);
	watch->trace = model->trace;
	watch->numbers = devices_number(model, &watch->times.count);
	if (watch->times.count) {
		watch->kernels = model_alloc(model, watch->times.count * sizeof *watch->kernels);
		watch->busy = model_alloc(model, watch->times.count * sizeof *watch->busy);
		model_add_visitor(model, (struct model_visitor){watch, .state = take_state, .finish = finish});
	}
	return &watch->times;
}
