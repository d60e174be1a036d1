#include "analyzer/analyses/stack_level.h"

#include "analyzer/analyses/pair_totals.h"

struct stack_level {
	const struct model *model;
	struct map *totals;
	uint32_t type;
	unsigned id, slot; /* a call's frame keeps its caller in this visitor's data */
};

static void add(struct stack_level *level, const struct model_row *row, uint64_t value, uint64_t count, uint64_t time)
{
	if (value)
		pair_totals_add(level->totals, (uint64_t)row->index << 32 | level->type, value, count, time);
}

static enum model_interest follow(void *context, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	const struct stack_level *level = context;
	bool is_call = type_role(type) == ROLE_MPI_CALL || type_role(type) == ROLE_CALL;
	return type == level->type                                            ? FOLLOW_EVENTS
	       : is_call && type_traits(level->type).family == FAMILY_CALLERS ? FOLLOW_FRAMES
	                                                                      : FOLLOW_NOTHING;
}

static void enter(void *level, G_GNUC_UNUSED const struct model_row *row, struct model_frame *frame)
{
	frame->data[((struct stack_level *)level)->slot] = 0;
}

static void take_event(void *context, const struct model_row *row, const struct trace_record *event)
{
	struct stack_level *level = context;
	if (event->type != level->type)
		return;
	struct model_frame *call = (struct model_frame *)frames_innermost(&row->frames, level->id);
	if (call && call->entered == event->time && event->value)
		call->data[level->slot] = (uint64_t)event->value;
	add(level, row, (uint64_t)event->value, 1, 0);
}

static void leave(void *context, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	struct stack_level *level = context;
	add(level, row, frame->data[level->slot], 0, time - frame->entered);
}

static void finish(void *context)
{
	struct stack_level *level = context;
	const struct trace *trace = level->model->trace;
	for (const struct model_row *row = level->model->rows; row < level->model->rows + trace->row_count; row++)
		for (const struct model_frame *call = frames_innermost(&row->frames, level->id); call;
		     call = frames_parent(&row->frames, call, level->id))
			leave(level, row, call, MAX(trace_span(trace).to, call->entered));
}

void stack_level_attach(struct model *model, uint32_t type, struct map *totals)
{
	struct stack_level *level = model_alloc(model, sizeof *level);
	*level = (struct stack_level){model, totals, type, model->visitor_count, model_take_slot(model)};
	model_add_visitor(model, (struct model_visitor){level, .interest = follow, .enter = enter, .leave = leave,
	                                                .event = take_event, .finish = finish});
}
