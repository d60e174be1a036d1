#include "analyzer/analyses/histogram.h"

#include "analyzer/analyses/io_calls.h"
#include "analyzer/analyses/view.h"

enum { STEPS = 5, BINS = 1 + 19 * STEPS, BAR_LENGTH = 40 };

enum histogram_kind { OF_BURSTS, OF_VALUES, OF_REQUESTS, OF_MESSAGES };

struct histogram_bin {
	uint64_t count, time;
};

struct histogram_row {
	struct histogram_bin *bins; /* NULL until the row has an amount */
	uint64_t previous_reading, last_reading, running_since, running_until;
	bool set_is_new; /* the counter set changed at the last reading */
};

struct histogram {
	struct model *model;
	const struct trace *trace;
	enum histogram_kind kind;
	uint32_t type;
	bool by_thread;
	struct histogram_row *rows;
	size_t negative_bins; /* their number; they come first, and mirror the positive ones */
	uint64_t edges[BINS + 1];
	uint8_t bin_of_power[64];
};

static void add_amount(struct histogram *histogram, uint32_t index, int64_t amount, uint64_t time)
{
	struct histogram_row *row = &histogram->rows[histogram->by_thread ? index : 0];
	uint64_t size = (uint64_t)(amount < 0 ? -1 - amount : amount);
	size_t bin = size ? histogram->bin_of_power[63 - __builtin_clzll(size)] : 0;
	bin += size >= histogram->edges[bin + 1];
	bin += size >= histogram->edges[bin + 1];
	bin = amount < 0 ? histogram->negative_bins - 1 - bin : histogram->negative_bins + bin;
	if (G_UNLIKELY(!row->bins))
		row->bins = model_alloc(histogram->model, (histogram->negative_bins + BINS) * sizeof *row->bins);
	row->bins[bin].count++;
	row->bins[bin].time += time;
}

static void add_burst(void *context, const struct view_interval *interval)
{
	struct histogram *histogram = context;
	const struct trace_row *row = &histogram->trace->rows[interval->row];
	uint64_t length = interval->end - interval->begin;
	if (interval->value == STATE_RUNNING && !row->device && !trace_row_is_monitor(row))
		add_amount(histogram, interval->row, (int64_t)length, length);
}

/* The next state may come before or after the reading that ends a burst. */
static void take_state(void *histogram, const struct model_row *model_row, const struct state_track *next)
{
	struct histogram_row *row = &((struct histogram *)histogram)->rows[model_row->index];
	if (next->state != STATE_RUNNING)
		return;
	if (row->running_until < next->begin)
		row->running_since = next->begin;
	row->running_until = next->end;
}

static void take_value(void *context, const struct model_row *model_row, const struct trace_record *event)
{
	struct histogram *histogram = context;
	struct histogram_row *row = &histogram->rows[model_row->index];
	add_amount(histogram, event->row, event->value, event->time - row->last_reading);
	row->last_reading = event->time;
}

/* A reading covers the time since any counter was read or the set changed. A 0 only announces a counter of a new set. */
static void take_reading(void *context, const struct model_row *model_row, const struct trace_record *event)
{
	struct histogram *histogram = context;
	struct histogram_row *row = &histogram->rows[model_row->index];
	if (event->time > row->last_reading) {
		row->previous_reading = row->last_reading;
		row->last_reading = event->time;
		row->set_is_new = false;
	}
	row->set_is_new |= event->type == TYPE_COUNTER_SET;
	if (event->type != histogram->type || (row->set_is_new && !event->value))
		return;
	if (type_role(event->type) == ROLE_UNCORE_COUNTER ||
	    (row->running_since < event->time && event->time <= row->running_until)) {
		add_amount(histogram, event->row, event->value, event->time - row->previous_reading);
		row->previous_reading = event->time;
	}
}

static enum model_interest follow(void *histogram, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	uint32_t wanted = ((struct histogram *)histogram)->type;
	bool is_reading = type_is_counter(type) || type == TYPE_COUNTER_SET;
	return type == wanted || (is_reading && type_is_counter(wanted)) ? FOLLOW_EVENTS : FOLLOW_NOTHING;
}

static void add_request(void *histogram, const struct io_call *call)
{
	if (call->direction != IO_OTHER && call->requested >= 0)
		add_amount(histogram, call->row, call->requested, call->time);
}

static void add_message(void *context, const struct trace_record *record)
{
	struct histogram *histogram = context;
	int64_t size = MAX(record->message->size, 0);
	if (!histogram->trace->rows[record->row].device && !histogram->trace->rows[record->message->receiver].device)
		add_amount(histogram, record->row, size, (uint64_t)size);
}

static struct histogram *make(struct model *model, enum histogram_kind kind, uint32_t type, bool by_thread)
{
	static const uint64_t steps[STEPS] = {1, 2, 3, 5, 7};
	const struct trace *trace = model->trace;
	struct histogram *histogram = model_alloc(model, sizeof *histogram);
	*histogram = (struct histogram){model,
	                                trace,
	                                kind,
	                                type,
	                                by_thread,
	                                .negative_bins = type ? BINS : 0,
	                                .rows = model_alloc(model, trace->row_count * sizeof *histogram->rows)};
	for (uint32_t i = 0; i < trace->row_count; i++)
		histogram->rows[i].previous_reading = histogram->rows[i].last_reading = trace_span(trace).from;

	for (size_t bin = 1; bin <= BINS; bin++)
		histogram->edges[bin] = bin <= STEPS ? steps[bin - 1] : 10 * histogram->edges[bin - STEPS];
	for (uint8_t power = 0, bin = 0; power < 63; power++) {
		while (histogram->edges[bin + 1] <= UINT64_C(1) << power)
			bin++;
		histogram->bin_of_power[power] = bin;
	}
	return histogram;
}

const struct histogram *histogram_attach_requests(struct model *model, bool by_thread)
{
	struct histogram *histogram = make(model, OF_REQUESTS, 0, by_thread);
	io_calls_attach(model, add_request, histogram);
	return histogram;
}

const struct histogram *histogram_attach_messages(struct model *model, bool by_thread)
{
	struct histogram *histogram = make(model, OF_MESSAGES, 0, by_thread);
	model_add_visitor(model, (struct model_visitor){histogram, .message = add_message});
	return histogram;
}

const struct histogram *histogram_attach(struct model *model, uint32_t type, bool by_thread)
{
	struct histogram *histogram = make(model, type ? OF_VALUES : OF_BURSTS, type, by_thread);
	if (type)
		model_add_visitor(model,
		                  (struct model_visitor){histogram, .interest = follow, .state = take_state,
		                                         .event = type_is_counter(type) ? take_reading : take_value});
	else
		view_attach(model, (struct view_options){VIEW_STATES, .visit = add_burst, .context = histogram});
	return histogram;
}

static void add_bin(const struct histogram *histogram, struct table *table, size_t index,
                    const struct histogram_bin *bin)
{
	for (size_t edge = index, zero = histogram->negative_bins; edge <= index + 1; edge++)
		if (edge >= zero)
			table_count(table, histogram->edges[edge - zero]);
		else
			table_integer(table, edge ? -(int64_t)histogram->edges[zero - edge] : INT64_MIN);
	table_count(table, bin->count);
	table_count(table, bin->time);
}

/* What the shares are of. */
static double weight_of(const struct histogram *histogram, const struct histogram_bin *bin)
{
	return (double)(histogram->kind == OF_MESSAGES ? bin->count : bin->time);
}

struct table histogram_total(const struct histogram *histogram)
{
#define TOTAL_COLUMNS(unit, ...)                                                                             \
	{                                                                                                    \
		{"from", "From", unit}, {"to", "Below", unit}, {"count", "Count", UNIT_NONE}, {__VA_ARGS__}, \
			{"share", "Share", UNIT_FRACTION},                                                   \
		{                                                                                            \
			.heading = ""                                                                        \
		}                                                                                            \
	}
	static const struct column columns[][6] = {
		[OF_BURSTS] = TOTAL_COLUMNS(UNIT_TIME, "time_ns", "Time", UNIT_TIME),
		[OF_VALUES] = TOTAL_COLUMNS(UNIT_NONE, "time_ns", "Time", UNIT_TIME),
		[OF_REQUESTS] = TOTAL_COLUMNS(UNIT_SIZE, "time_ns", "Time", UNIT_TIME),
		[OF_MESSAGES] = TOTAL_COLUMNS(UNIT_SIZE, "bytes", "Bytes", UNIT_SIZE)};
	struct histogram_bin bins[2 * BINS] = {{0}};
	size_t first = SIZE_MAX, last = 0;
	double total = 0, longest = 1;
	for (const struct histogram_row *row = histogram->rows; row < histogram->rows + histogram->trace->row_count;
	     row++) {
		for (size_t i = 0; row->bins && i < histogram->negative_bins + BINS; i++) {
			if (!row->bins[i].count)
				continue;
			bins[i].count += row->bins[i].count;
			bins[i].time += row->bins[i].time;
			total += weight_of(histogram, &row->bins[i]);
			longest = MAX(longest, weight_of(histogram, &bins[i]));
			first = MIN(first, i);
			last = MAX(last, i);
		}
	}

	struct table table = TABLE_OF(columns[histogram->kind]);
	for (size_t i = first; i <= last; i++) {
		g_autofree char *bar =
			g_strnfill((gsize)(BAR_LENGTH * weight_of(histogram, &bins[i]) / longest + 0.5), '#');
		add_bin(histogram, &table, i, &bins[i]);
		table_real(&table, weight_of(histogram, &bins[i]) / total);
		table_text(&table, bar);
	}
	return table;
}

struct table histogram_by_thread(const struct histogram *histogram)
{
#define THREAD_COLUMNS(last)                                                                          \
	{                                                                                             \
		{.key = "task"}, {.key = "thread"}, {.key = "from"}, {.key = "to"}, {.key = "count"}, \
		{                                                                                     \
			.key = (last)                                                                 \
		}                                                                                     \
	}
	static const struct column columns[][6] = {THREAD_COLUMNS("time_ns"), THREAD_COLUMNS("bytes")};
	struct table table = TABLE_OF(columns[histogram->kind == OF_MESSAGES]);
	for (uint32_t row = 0; row < histogram->trace->row_count; row++) {
		const struct histogram_bin *bins = histogram->rows[row].bins;
		for (size_t i = 0; bins && i < histogram->negative_bins + BINS; i++) {
			if (!bins[i].count)
				continue;
			table_count(&table, histogram->trace->rows[row].task + 1);
			table_count(&table, histogram->trace->rows[row].thread + 1);
			add_bin(histogram, &table, i, &bins[i]);
		}
	}
	return table;
}
