#include "analyzer/viewer/lookup.h"

#include "analyzer/read/append.h"
#include "analyzer/viewer/row_reader.h"
#include "base/json.h"

struct time_lookup {
	const struct trace_index *index;
	struct view_options view;
	uint32_t row;
	uint64_t time;
	ARRAY(struct view_interval) found; /* in the order in which they end */

	struct row_reader reader;
	const struct view *attached; /* NULL for frames */
	bool has_earlier_reading, has_later_reading;
};

static void take_interval(void *context, const struct view_interval *interval)
{
	struct time_lookup *lookup = context;
	if (interval->row == lookup->row && interval->begin <= lookup->time && lookup->time < interval->end)
		*ARRAY_APPEND(lookup->found) = *interval;
}

static void leave(void *lookup, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	take_interval(lookup,
	              &(struct view_interval){frame->entered, time, frame->value, row->index, .type = frame->type});
}

static enum model_interest follow(void *lookup, uint32_t type, bool on_device)
{
	return view_follows(&((struct time_lookup *)lookup)->view, type, on_device);
}

/* Starts anew at a checkpoint. What has been found stays as it is. */
static void restart(struct time_lookup *lookup, size_t checkpoint)
{
	size_t found = lookup->found.count;
	g_clear_pointer(&lookup->reader.model, model_free);
	struct model *model = lookup->reader.model = model_new(lookup->index->trace);
	if (lookup->view.kind == VIEW_STATES || lookup->view.kind == VIEW_COUNTER)
		lookup->attached = view_attach(model, lookup->view);
	else
		model_add_visitor(model, (struct model_visitor){lookup, .interest = follow, .leave = leave});
	row_reader_start(&lookup->reader, checkpoint);
	lookup->found.count = found;
}

/* How many of the intervals that are sought have not yet been visited. The model must have passed their time. */
static size_t count_open(const struct time_lookup *lookup)
{
	const struct model_row *row = &lookup->reader.model->rows[lookup->row];
	size_t count = lookup->attached && row->state.begin <= lookup->time;
	ARRAY_EACH (frame, row->frames.open)
		count += frame->entered <= lookup->time;
	return count;
}

/* Bisects the checkpoints for each segment in which something ends. The first step is short, as most frames are. */
static void find_ends(struct time_lookup *lookup)
{
	const struct trace_index *index = lookup->index;
	size_t end = index->checkpoints.count - 1;
	restart(lookup, index_before(index, lookup->time));
	row_reader_read(&lookup->reader, index_after(index, lookup->time), UINT64_MAX);
	for (size_t open; lookup->reader.checkpoint < end && (open = count_open(lookup));) {
		size_t low = lookup->reader.checkpoint;
		for (size_t high = end, middle = low + 1; middle < high; middle = (low + high + 1) / 2) {
			restart(lookup, middle);
			*(count_open(lookup) == open ? &low : &high) = middle;
		}
		restart(lookup, low);
		row_reader_read(&lookup->reader, low + 1, UINT64_MAX);
	}

	const struct model_row *row = &lookup->reader.model->rows[lookup->row];
	if (lookup->attached && !lookup->found.count)
		view_peek(lookup->attached, index->trace->duration);
	for (size_t depth = row->frames.open.count; depth--;)
		leave(lookup, row, &row->frames.open.items[depth], index->trace->duration);
}

static void note_readings(void *context, const struct trace_record *records, size_t count)
{
	struct time_lookup *lookup = context;
	for (const struct trace_record *record = records; record < records + count; record++)
		if (record->row == lookup->row && record->kind == RECORD_EVENT && follow(lookup, record->type, false))
			*(record->time <= lookup->time ? &lookup->has_earlier_reading : &lookup->has_later_reading) =
				true;
}

/* A checkpoint knows nothing of readings, so the search widens until it has one on either side. */
static void find_reading(struct time_lookup *lookup)
{
	size_t first = index_before(lookup->index, lookup->time), last = index_after(lookup->index, lookup->time);
	size_t end = lookup->index->checkpoints.count - 1;
	lookup->reader.visit = note_readings;
	for (size_t step = 1;; step *= 4) {
		restart(lookup, first);
		row_reader_read(&lookup->reader, last, UINT64_MAX);
		bool lacks_earlier = !lookup->has_earlier_reading && first,
		     lacks_later = !lookup->has_later_reading && last < end;
		if (lookup->found.count || !(lacks_earlier || lacks_later))
			return;
		first -= lacks_earlier ? MIN(step, first) : 0;
		last += lacks_later ? MIN(step, end - last) : 0;
	}
}

/* Frames that cross do not end in the reverse order of their entries. */
static int compare_entries(const void *a, const void *b)
{
	const struct view_interval *first = a, *second = b;
	return first->begin != second->begin ? (first->begin > second->begin) - (first->begin < second->begin)
	                                     : (first->depth < second->depth) - (first->depth > second->depth);
}

static void write_interval(const struct view_interval *interval, const char *label, struct json *json)
{
	json_begin(json, NULL, '{');
	json_count(json, "type", interval->type);
	json_integer(json, "number", interval->value);
	json_text(json, "label", label);
	json_count(json, "from", interval->begin);
	json_count(json, "to", interval->end);
	json_end(json, '}');
}

void lookup_write_configured(const struct cfg_view *view, uint32_t row, uint64_t time, FILE *file)
{
	struct cfg_interval found = cfg_view_at(view, row, time);
	g_autofree char *label = cfg_view_label(view, found.value);
	struct json json = {.file = file};
	json_begin(&json, NULL, '{');
	json_begin(&json, "intervals", '[');
	if (found.value != 0)
		write_interval(&(struct view_interval){found.begin, found.end,
		                                       view->has_amounts ? 0 : (int64_t)found.value,
		                                       .type = cfg_view_type(view)},
		               label, &json);
	json_end(&json, ']');
	json_end(&json, '}');
}

void lookup_write(const struct trace_index *index, const struct view_options *view, uint32_t row, uint64_t time,
                  FILE *file)
{
	struct time_lookup lookup = {index, *view, row, time, .reader = {index, .rows = {row, 1}, .context = &lookup}};
	lookup.view.visit = take_interval;
	lookup.view.context = &lookup;
	(view->kind == VIEW_COUNTER ? find_reading : find_ends)(&lookup);
	model_free(lookup.reader.model);
	ARRAY_EACH (interval, lookup.found)
		interval->depth = (uint32_t)(interval - lookup.found.items);
	if (lookup.found.count)
		qsort(lookup.found.items, lookup.found.count, sizeof *lookup.found.items, compare_entries);

	struct json json = {.file = file};
	json_begin(&json, NULL, '{');
	json_begin(&json, "intervals", '[');
	ARRAY_EACH (interval, lookup.found) {
		/* Of a deep recursion, only the two ends are shown. */
		size_t depth = (size_t)(interval - lookup.found.items);
		if (MIN(depth, lookup.found.count - 1 - depth) >= VIEW_STACK_DEPTH)
			continue;
		g_autofree char *label = view_value_label(index->trace, view->kind, interval->type, interval->value);
		write_interval(interval, label, &json);
	}
	json_end(&json, ']');
	json_end(&json, '}');
	g_free(lookup.found.items);
}
