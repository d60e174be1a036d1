#include "analyzer/analyses/view.h"
#include "analyzer/read/labels.h"

#include <inttypes.h>

struct view {
	const struct model *model;
	struct view_options options;
	unsigned id;
	bool nests;
	struct view_interval open[]; /* each row's interval in progress; not used for states */
};

/* Ends the row's state, and the Idle gap after it. */
static void end_state(void *context, const struct model_row *row, const struct state_track *next)
{
	const struct view_options *options = &((struct view *)context)->options;
	uint64_t begin = row->state.begin, end = CLAMP(row->state.end, begin, next->begin);
	if (end > begin)
		options->visit(options->context,
		               &(struct view_interval){begin, end, row->state.state, row->index, 0, true});
	if (next->begin > end)
		options->visit(options->context,
		               &(struct view_interval){end, next->begin, STATE_IDLE, row->index, 0, true});
}

static inline struct view_interval *end_interval(struct view *view, uint32_t row, uint64_t time)
{
	struct view_interval *interval = &view->open[row];
	interval->end = time;
	if (time > interval->begin || (interval->value && interval->is_first))
		view->options.visit(view->options.context, interval);
	interval->begin = time;
	interval->is_first = !interval->value;
	return interval;
}

static enum model_interest follow(void *context, uint32_t type, bool on_device)
{
	const struct view_options *options = &((struct view *)context)->options;
	enum type_role role = type_role(type);
	bool is_shown = options->kind == VIEW_MPI    ? role == ROLE_MPI_CALL
	                : options->kind == VIEW_CODE ? role_is_region(role) || (role_is_device_work(role) && on_device)
	                : options->kind == VIEW_CALLS
	                        ? role_is_frame(role) && (role >= ROLE_CALL || role == ROLE_DEVICE_CALL)
	                        : type == options->type;
	return is_shown ? FOLLOW_FRAMES : FOLLOW_NOTHING;
}

static void enter(void *view, const struct model_row *row, struct model_frame *frame)
{
	struct view_interval *interval = end_interval(view, row->index, frame->entered);
	interval->value = frame->value;
	interval->type = frame->type;
	interval->is_first = true;
}

static void leave(void *context, const struct model_row *row, G_GNUC_UNUSED const struct model_frame *frame,
                  uint64_t time)
{
	struct view *view = context;
	struct view_interval *interval = end_interval(view, row->index, time);
	const struct model_frame *innermost = view->nests ? frames_innermost(&row->frames, view->id) : NULL;
	interval->value = innermost ? innermost->value : 0;
	interval->type = innermost ? innermost->type : view->options.type;
	interval->is_first = !innermost;
}

/* As in Paraver, a 0 that leaves nothing still starts a new interval. */
static void split_interval(void *view, const struct model_row *row, const struct trace_record *event)
{
	end_interval(view, row->index, event->time);
}

static void finish(void *context)
{
	struct view *view = context;
	uint64_t end = trace_span(view->model->trace).to;
	for (uint32_t i = 0; i < view->model->trace->row_count; i++) {
		const struct model_row *row = &view->model->rows[i];
		if (view->options.kind == VIEW_STATES)
			end_state(view, row, &(struct state_track){.begin = MAX(end, row->state.begin)});
		else
			end_interval(view, i, MAX(end, view->open[i].begin));
	}
}

void view_attach(struct model *model, struct view_options options)
{
	uint32_t rows = options.kind == VIEW_STATES ? 0 : model->trace->row_count;
	struct view *view = model_alloc(model, sizeof *view + rows * sizeof *view->open);
	*view = (struct view){model, options,
	                      .nests = options.kind == VIEW_CODE || options.kind == VIEW_CALLS ||
	                               type_nests(options.type)};
	for (uint32_t i = 0; i < rows; i++)
		view->open[i] = (struct view_interval){
			.begin = trace_span(model->trace).from, .row = i, .type = options.type, .is_first = true};

	struct model_visitor visitor = {view, .enter = enter, .leave = leave, .event = split_interval,
	                                .finish = finish};
	if (options.kind == VIEW_STATES)
		visitor.state = end_state;
	else
		visitor.interest = follow;
	view->id = model_add_visitor(model, visitor);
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
