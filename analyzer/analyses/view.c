#include "analyzer/analyses/view.h"

#include <inttypes.h>

#include "analyzer/model/state_track.h"
#include "events/types.h"

/* Entries below MAX_DEPTH take the place of the deepest, and an exit looks only MAX_CROSSED down for its entry. */
enum { MAX_DEPTH = 1 << 18, MAX_CROSSED = 64 };

enum role { VIEWED_NOT, VIEWED_FLAT, VIEWED_NESTED };

struct open_value {
	uint64_t entered;
	int64_t value;
	uint32_t type;
};

struct view_row {
	uint64_t since;
	struct state_track track;
	struct open_value *stack;
	uint32_t depth, capacity;
	bool first;
};

struct view {
	const struct trace *trace;
	struct view_options options;
	struct view_row *rows;
};

struct view *view_new(const struct trace *trace, struct view_options options)
{
	struct view *view = g_new(struct view, 1);
	*view = (struct view){trace, options, g_new0(struct view_row, trace->row_count)};
	for (uint32_t i = 0; i < trace->row_count; i++)
		view->rows[i].since = trace_span(trace).from;
	return view;
}

static inline void end_state(struct view *view, uint32_t index, uint64_t time)
{
	struct view_row *row = &view->rows[index];
	uint64_t end = CLAMP(row->track.end, row->since, time);
	if (end > row->since)
		view->options.visit(view->options.context,
		                    &(struct view_interval){row->since, end, row->track.state, index, 0, true});
	if (time > end)
		view->options.visit(view->options.context,
		                    &(struct view_interval){end, time, STATE_IDLE, index, 0, true});
	row->since = time;
}

static inline void end_interval(struct view *view, uint32_t index, uint64_t time)
{
	struct view_row *row = &view->rows[index];
	struct view_interval interval = {row->since, time, 0, index, view->options.type, true};
	if (row->depth) {
		interval.value = row->stack[row->depth - 1].value;
		interval.type = row->stack[row->depth - 1].type;
		interval.first = row->first;
	}
	if (view->options.visit && (time > row->since || (row->depth && row->first)))
		view->options.visit(view->options.context, &interval);
	row->since = time;
	row->first = false;
}

/* Leaves the value at `level`. Those above it, of other types, go on. */
static void leave(struct view *view, uint32_t index, uint32_t level)
{
	struct view_row *row = &view->rows[index];
	for (uint32_t i = row->depth; view->options.visit_whole && i > level; i--) {
		const struct open_value *open = &row->stack[i - 1];
		view->options.visit_whole(
			view->options.context,
			&(struct view_interval){open->entered, row->since, open->value, index, open->type, true});
	}
	for (row->depth--; level < row->depth; level++) {
		row->stack[level] = row->stack[level + 1];
		row->stack[level].entered = row->since;
	}
}

static bool same_kind(uint32_t type, uint32_t other)
{
	return type == other || (type_is_mpi_call(type) && type_is_mpi_call(other));
}

static void take_event(struct view *view, const struct trace_record *event, enum role role)
{
	struct view_row *row = &view->rows[event->row];
	end_interval(view, event->row, event->time);
	if (role == VIEWED_FLAT || !event->value || row->depth == MAX_DEPTH) {
		uint32_t level = row->depth;
		while (level && row->depth - level < MAX_CROSSED && !same_kind(row->stack[level - 1].type, event->type))
			level--;
		if (level && same_kind(row->stack[level - 1].type, event->type))
			leave(view, event->row, level - 1);
	}
	if (event->value && row->depth < MAX_DEPTH) {
		if (row->depth == row->capacity)
			row->stack = g_renew(struct open_value, row->stack, row->capacity = 2 * row->capacity + 2);
		row->stack[row->depth++] = (struct open_value){event->time, event->value, event->type};
		row->first = true;
	}
}

static enum role role_in_code(const struct view *view, const struct trace_record *event)
{
	if (role_is_region(type_role(event->type)))
		return VIEWED_NESTED;
	return role_is_device_work(type_role(event->type)) && view->trace->rows[event->row].device ? VIEWED_FLAT
	                                                                                           : VIEWED_NOT;
}

static enum role role_in_calls(const struct view *view, const struct trace_record *event)
{
	struct type_traits traits = type_traits(event->type);
	if (!role_is_frame(traits.role) || role_is_device_work(traits.role))
		return role_in_code(view, event);
	return traits.nesting == NESTING_FLAT ? VIEWED_FLAT : VIEWED_NESTED;
}

static inline enum role role_of(const struct view *view, const struct trace_record *event)
{
	uint32_t type = event->type;
	switch (view->options.kind) {
	case VIEW_MPI:
		return type_is_mpi_call(type) ? VIEWED_FLAT : VIEWED_NOT;
	case VIEW_TYPE:
		return type != view->options.type ? VIEWED_NOT : type_nests(type) ? VIEWED_NESTED : VIEWED_FLAT;
	case VIEW_CALLS:
		return role_in_calls(view, event);
	default:
		return role_in_code(view, event);
	}
}

void view_add(void *context, const struct trace_record *records, size_t count)
{
	struct view *view = context;
	const struct trace_record *end = records + count;
	if (view->options.kind == VIEW_STATES) {
		for (const struct trace_record *record = records; record < end; record++) {
			if (record->kind == RECORD_STATE && record->end > record->time) {
				end_state(view, record->row, record->time);
				state_track_begin(&view->rows[record->row].track, record);
			}
		}
		return;
	}
	for (const struct trace_record *record = records; record < end; record++) {
		enum role role = record->kind == RECORD_EVENT ? role_of(view, record) : VIEWED_NOT;
		if (role != VIEWED_NOT)
			take_event(view, record, role);
	}
}

void view_finish(struct view *view)
{
	for (uint32_t i = 0; i < view->trace->row_count; i++) {
		struct view_row *row = &view->rows[i];
		uint64_t end = MAX(trace_span(view->trace).to, row->since);
		if (view->options.kind == VIEW_STATES)
			end_state(view, i, end);
		else
			end_interval(view, i, end);
		while (row->depth)
			leave(view, i, row->depth - 1);
		g_free(row->stack);
	}
	g_free(view->rows);
	g_free(view);
}

char *view_label(const struct trace *trace, uint32_t type, int64_t value)
{
	const char *label =
		type ? labels_value(trace->labels, type, value) : labels_state(trace->labels, (uint32_t)value);
	return label ? g_strdup(label) : g_strdup_printf("%" PRId64, value);
}
