#include "analyzer/analyses/view.h"
#include "analyzer/read/labels.h"

#include <inttypes.h>

#include "base/ranges.h"

struct view {
	const struct model *model;
	struct view_options options;
	unsigned id;
	uint32_t row_count, stack_depth;
	struct view_interval open[]; /* each row's interval in progress; not used for states */
};

/* Ends the row's state, and the Idle gap after it. */
static inline void visit_state(const struct view_options *options, const struct model_row *row, uint64_t until)
{
	uint64_t begin = row->state.begin, end = CLAMP(row->state.end, begin, until);
	if (end > begin)
		options->visit(options->context,
		               &(struct view_interval){begin, end, row->state.state, row->index, 0, true, 0});
	if (until > end)
		options->visit(options->context,
		               &(struct view_interval){end, until, STATE_IDLE, row->index, 0, true, 0});
}

static void end_state(void *view, const struct model_row *row, const struct state_track *next)
{
	visit_state(&((struct view *)view)->options, row, next->begin);
}

static inline void visit_interval(const struct view_options *options, const struct view_interval *interval)
{
	if (interval->end > interval->begin || (interval->value && interval->is_first))
		options->visit(options->context, interval);
}

static inline struct view_interval *end_interval(struct view *view, uint32_t row, uint64_t time)
{
	struct view_interval *interval = &view->open[row];
	interval->end = time;
	visit_interval(&view->options, interval);
	interval->begin = time;
	interval->is_first = !interval->value;
	return interval;
}

bool view_parse(const char *name, struct view_options *options)
{
	static const char *const names[] = {
		[VIEW_STATES] = "states", [VIEW_MPI] = "mpi",    [VIEW_CODE] = "code",        [VIEW_OPENMP] = "openmp",
		[VIEW_CALLS] = "calls",   [VIEW_TYPE] = "type:", [VIEW_COUNTER] = "counter:", [VIEW_STACK] = "stack:"};
	*options = (struct view_options){VIEW_TYPE, .type = TYPE_SAMPLE};
	for (enum view_kind kind = 0; kind < G_N_ELEMENTS(names); kind++) {
		struct range type = {0};
		if (kind < VIEW_TYPE
		            ? g_str_equal(name, names[kind])
		            : g_str_has_prefix(name, names[kind]) &&
		                      range_parse(name + strlen(names[kind]), kind != VIEW_STACK, UINT32_MAX, &type)) {
			*options = (struct view_options){.kind = kind};
			*(kind == VIEW_STACK ? &options->row : &options->type) = (uint32_t)type.first;
			return type.first == type.last;
		}
	}
	return g_str_equal(name, "samples");
}

static bool shows(const struct view_options *options, uint32_t type, bool on_device)
{
	struct type_traits traits = type_traits(type);
	switch (options->kind) {
	case VIEW_MPI:
		return traits.role == ROLE_MPI_CALL;
	case VIEW_CODE:
		return role_is_region(traits.role) || (role_is_device_work(traits.role) && on_device);
	case VIEW_OPENMP:
		return traits.family == FAMILY_OPENMP && (role_is_frame(traits.role) || traits.role == ROLE_LOCK);
	case VIEW_CALLS:
		return traits.family != FAMILY_OPENMP &&
		       (traits.role == ROLE_CALL || traits.role == ROLE_CONSTRUCT || traits.role == ROLE_DEVICE_CALL);
	case VIEW_STACK:
		return role_is_frame(traits.role) && (on_device || !role_is_device_work(traits.role));
	case VIEW_COUNTER:
		return (type && type == options->type) || type == TYPE_COUNTER_SET || role_is_counter(traits.role);
	default:
		return options->kind == VIEW_TYPE && type == options->type;
	}
}

enum model_interest view_follows(const struct view_options *options, uint32_t type, bool on_device)
{
	return !shows(options, type, on_device) ? FOLLOW_NOTHING
	       : options->kind == VIEW_COUNTER  ? FOLLOW_EVENTS
	                                        : FOLLOW_FRAMES;
}

static enum model_interest follow(void *view, uint32_t type, bool on_device)
{
	return view_follows(&((struct view *)view)->options, type, on_device);
}

static void enter(void *view, const struct model_row *row, struct model_frame *frame)
{
	struct view_interval *interval = end_interval(view, row->index, frame->entered);
	interval->value = frame->value;
	interval->type = frame->type;
	interval->is_first = true;
	interval->depth++;
}

static void leave(void *context, const struct model_row *row, G_GNUC_UNUSED const struct model_frame *frame,
                  uint64_t time)
{
	struct view *view = context;
	struct view_interval *interval = end_interval(view, row->index, time);
	const struct model_frame *innermost = --interval->depth ? frames_innermost(&row->frames, view->id) : NULL;
	interval->value = innermost ? innermost->value : 0;
	interval->type = innermost ? innermost->type : view->options.type;
	interval->is_first = !innermost;
}

/* `frame` is NULL if the depth has none. */
static void set_depth(struct view *view, uint32_t depth, const struct model_frame *frame, uint64_t time)
{
	if (depth >= VIEW_STACK_DEPTH)
		return;
	struct view_interval *interval = end_interval(view, depth, time);
	interval->value = frame ? frame->value : 0;
	interval->type = frame ? frame->type : 0;
	interval->is_first = !frame || frame->entered == time;
}

static void enter_stack(void *context, const struct model_row *row, struct model_frame *frame)
{
	struct view *view = context;
	if (row->index == view->options.row)
		set_depth(view, view->stack_depth++, frame, frame->entered);
}

/* Frames that cross the one that is left move down. */
static void leave_stack(void *context, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	struct view *view = context;
	if (row->index != view->options.row)
		return;
	uint32_t depth = --view->stack_depth;
	set_depth(view, depth, NULL, time);
	for (const struct model_frame *inner = row->frames.open.items + row->frames.open.count; --inner > frame;)
		if (inner->visitors >> view->id & 1)
			set_depth(view, --depth, inner, time);
}

/* As in Paraver, a 0 that leaves nothing still starts a new interval. */
static void split_interval(void *view, const struct model_row *row, const struct trace_record *event)
{
	end_interval(view, row->index, event->time);
}

/* A reading covers the time since any counter was read or the set changed, so a row's first reading covers an unknown
 * time. A 0 only announces a counter of a new set. Here `depth` counts the row's readings up to 2, and `is_first` says
 * that the set has just changed. */
static void take_reading(void *context, const struct model_row *row, const struct trace_record *event)
{
	struct view *view = context;
	struct view_interval *last = &view->open[row->index];
	if (event->time > last->end || !last->depth)
		*last = (struct view_interval){last->end, event->time, .depth = MIN(last->depth + 1, 2)};
	last->is_first |= event->type == TYPE_COUNTER_SET;
	bool is_wanted = view->options.type ? event->type == view->options.type : event->type != TYPE_COUNTER_SET;
	if (is_wanted && last->depth == 2 && (event->value || !last->is_first))
		view->options.visit(view->options.context, &(struct view_interval){last->begin, last->end, event->value,
		                                                                   row->index, event->type, true, 0});
}

void view_peek(const struct view *view, uint64_t time)
{
	for (uint32_t i = 0; i < view->row_count && view->options.kind != VIEW_COUNTER; i++) {
		if (view->options.kind == VIEW_STATES) {
			const struct model_row *row = &view->model->rows[i];
			visit_state(&view->options, row, MAX(time, row->state.begin));
		} else {
			struct view_interval interval = view->open[i];
			interval.end = MAX(time, interval.begin);
			visit_interval(&view->options, &interval);
		}
	}
}

static void finish(void *view)
{
	view_peek(view, trace_span(((struct view *)view)->model->trace).to);
}

const struct view *view_attach(struct model *model, struct view_options options)
{
	uint32_t row_count = options.kind == VIEW_STACK ? VIEW_STACK_DEPTH : model->trace->row_count;
	uint32_t rows = options.kind == VIEW_STATES ? 0 : row_count;
	struct view *view = model_alloc(model, sizeof *view + rows * sizeof *view->open);
	*view = (struct view){model, options, model->visitor_count, .row_count = row_count};
	for (uint32_t i = 0; i < rows; i++)
		view->open[i] = (struct view_interval){
			.begin = trace_span(model->trace).from, .row = i, .type = options.type, .is_first = true};

	struct model_visitor visitor = {view, .enter = enter, .leave = leave, .event = split_interval,
	                                .finish = finish};
	if (options.kind == VIEW_STATES)
		visitor.state = end_state;
	else if (options.kind == VIEW_COUNTER)
		visitor = (struct model_visitor){view, .interest = follow, .event = take_reading};
	else if (options.kind == VIEW_STACK)
		visitor = (struct model_visitor){view, .interest = follow, .enter = enter_stack, .leave = leave_stack,
		                                 .finish = finish};
	else
		visitor.interest = follow;
	model_add_visitor(model, visitor);
	return view;
}

char *view_label(const struct trace *trace, uint32_t type, int64_t value)
{
	const char *label =
		type ? labels_value(trace->labels, type, value) : labels_state(trace->labels, (uint32_t)value);
	return label ? g_strdup(label) : g_strdup_printf("%" PRId64, value);
}

char *view_name(const struct trace *trace, uint32_t type, int64_t value)
{
	return type_role(type) == ROLE_CONSTRUCT ? g_strdup(type_row(type)->label) : view_label(trace, type, value);
}
