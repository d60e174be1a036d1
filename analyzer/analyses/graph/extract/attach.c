/* A frame's links follow its entry or exit on the same line, so each entry and exit takes effect at the next record that
 * is not a link. */
#include "analyzer/analyses/graph/extract/attach.h"

#include "analyzer/analyses/graph/extract/ending.h"
#include "analyzer/analyses/graph/extract/estimates.h"
#include "analyzer/analyses/graph/extract/threads/devices.h"
#include "analyzer/analyses/graph/extract/threads/locks.h"
#include "analyzer/analyses/graph/extract/threads/tasks.h"
#include "analyzer/analyses/graph/extract/threads/teams.h"
#include "base/units.h"

enum { MAX_LINKS = 1 << 20 };

enum pending_kind { PENDING_NOTHING, PENDING_CALL_ENTRY, PENDING_CALL_EXIT, PENDING_ENTRY, PENDING_SAMPLE };

/* The data of any frame but an MPI call's: what the row goes back to when it leaves the frame. */
union frame_return {
	uint64_t data;
	struct {
		unsigned place : 30, waits : 1;
		unsigned is_ignored : 1; /* it was entered within a call, as by a callback or a signal handler */
		uint32_t outer;          /* the frame's own: a team, a task or a point */
	};
};

struct extraction {
	struct graph graph;
	struct builder builder;
	struct mpi_calls mpi;
	struct teams teams;
	struct tasks tasks;
	struct locks locks;
	struct devices devices;
	struct estimates estimates;
	unsigned id, slot;

	enum pending_kind pending;
	struct built_row *pending_row;
	struct graph_code pending_code;
	size_t pending_depth;
	bool waited_before_call;
};

static enum model_interest follow(G_GNUC_UNUSED void *context, uint32_t type, bool on_device)
{
	struct type_traits traits = type_traits(type);
	if (on_device)
		return role_is_device_work(traits.role) ? FOLLOW_FRAMES : FOLLOW_NOTHING;
	if (role_is_region(traits.role) || traits.role == ROLE_MPI_CALL || traits.role == ROLE_DEVICE_CALL ||
	    traits.role == ROLE_LOCK)
		return FOLLOW_FRAMES;
	switch (type) {
	case TYPE_OMP_PARALLEL:
	case TYPE_OMP_WORKSHARING:
	case TYPE_OMP_BARRIER:
	case TYPE_OMP_TASK_CREATION:
	case TYPE_OMP_TASKWAIT:
	case TYPE_OMP_TASKGROUP:
	case TYPE_OMP_TASKLOOP:
	case TYPE_PTHREAD_CALL:
	case TYPE_PTHREAD_FUNCTION:
	case TYPE_FLUSH:
		return FOLLOW_FRAMES;
	case TYPE_MPI_SEND_SIZE:
	case TYPE_MPI_RECEIVE_SIZE:
	case TYPE_MPI_ROOT:
	case TYPE_MPI_REQUEST_STARTED ... TYPE_MPI_TAG:
	case TYPE_OMP_TASK_IDENTIFIER:
	case TYPE_OMP_LOCK_ADDRESS:
	case TYPE_OMP_TEAM ... TYPE_OMP_DEPEND_OUT:
	case TYPE_SAMPLE ... TYPE_SAMPLE + TYPE_SAMPLE_LEVELS_COUNT - 1:
	case TYPE_TRACING_MODE:
	case TYPE_CUT_SHORT:
		return FOLLOW_EVENTS;
	default:
		return untraced_report_has(type) ? FOLLOW_EVENTS : FOLLOW_NOTHING;
	}
}

static void enter_place(struct builder *builder, struct built_row *row, enum code_kind kind, struct graph_code code)
{
	code.kind = kind;
	row->place = places_child(&builder->places, row->place, code);
}

static void enter_call(struct builder *builder, struct built_row *row, struct graph_code code)
{
	builder_end_slack(builder, row);
	enter_place(builder, row, CODE_RUNTIME, code);
	row->waits = true;
}

/* A barrier that has no line of its own has that of its loop or region. */
static void enter_barrier(struct extraction *all, struct built_row *row, struct graph_code code)
{
	const struct graph_code *around = places_code(&all->builder.places, row->place);
	if (code.line && around->kind == CODE_PARALLEL) {
		builder_name_team_work(&all->builder, row, code);
	} else if (!code.line && (around->kind == CODE_LOOP || around->kind == CODE_PARALLEL)) {
		code.line = around->line;
		code.line_type = around->line_type;
	}
	enter_place(&all->builder, row, CODE_RUNTIME, code);
	teams_enter_barrier(&all->teams, row);
}

/* Returns the frame's `outer`. */
static uint32_t enter_construct(struct extraction *all, struct built_row *row, struct graph_code code)
{
	struct builder *builder = &all->builder;
	switch (code.type) {
	case TYPE_OMP_PARALLEL:
		return teams_fork(&all->teams, row);
	case TYPE_OMP_WORKSHARING:
		if (code.line)
			enter_place(builder, row, CODE_LOOP, code);
		break;
	case TYPE_OMP_BARRIER:
		enter_barrier(all, row, code);
		break;
	case TYPE_OMP_TASK_CREATION:
		tasks_create(&all->tasks, row);
		break;
	case TYPE_OMP_TASKWAIT:
		enter_place(builder, row, CODE_RUNTIME, code);
		return tasks_enter_wait(&all->tasks, row);
	case TYPE_OMP_TASKGROUP:
		return tasks_enter_group(&all->tasks, row);
	case TYPE_OMP_TASKLOOP:
		return tasks_enter_loop(&all->tasks, row);
	case TYPE_PTHREAD_CALL:
		enter_call(builder, row, code);
		locks_enter_pthread_call(&all->locks, row, code.value);
		break;
	case TYPE_PTHREAD_FUNCTION:
		locks_begin_pthread(&all->locks, row);
		enter_place(builder, row, CODE_TASK, code);
		break;
	case TYPE_FLUSH:
		enter_place(builder, row, CODE_TRACER, code);
		break;
	}
	return 0;
}

static uint32_t enter_code(struct extraction *all, struct built_row *row, struct graph_code code)
{
	switch (type_role(code.type)) {
	case ROLE_PARALLEL:
		code.kind = CODE_PARALLEL;
		return teams_enter_region(&all->teams, row, code);
	case ROLE_TASK:
		code.kind = CODE_TASK;
		return tasks_begin(&all->tasks, row, code);
	case ROLE_LOCK:
		locks_step(&all->locks, row, code);
		return 0;
	case ROLE_DEVICE_CALL:
		enter_call(&all->builder, row, code);
		return 0;
	case ROLE_KERNEL:
	case ROLE_TRANSFER:
		devices_begin_command(&all->devices, row);
		enter_place(&all->builder, row, CODE_KERNEL, code);
		return 0;
	default:
		return enter_construct(all, row, code);
	}
}

G_GNUC_NO_INLINE static void settle_entry(struct extraction *all, struct built_row *row)
{
	uint32_t outer = enter_code(all, row, all->pending_code);
	if (all->pending_depth < row->model->frames.open.count)
		row->model->frames.open.items[all->pending_depth].data[all->slot] |=
			(union frame_return){.outer = outer}.data;
}

static inline void settle_pending(struct extraction *all)
{
	struct built_row *row = all->pending_row;
	enum pending_kind pending = all->pending;
	all->pending = PENDING_NOTHING;
	if (pending == PENDING_CALL_ENTRY) {
		mpi_calls_enter(&all->mpi, row);
		return;
	}
	if (pending == PENDING_CALL_EXIT) {
		mpi_calls_leave(&all->mpi, row);
		row->waits = all->waited_before_call;
	} else if (pending == PENDING_SAMPLE) {
		estimates_take_sample(&all->estimates, row);
	} else {
		settle_entry(all, row);
	}
	row->links.count = 0;
}

static inline void settle(struct extraction *all)
{
	if (all->pending)
		settle_pending(all);
}

/* Returns the row, with its time counted up to `time`. NULL at the end of a window, where the frames stay as they are. */
static inline struct built_row *reach(struct extraction *all, const struct model_row *model_row, uint64_t time)
{
	settle(all);
	if (time >= all->builder.trace->window.to)
		return NULL;
	struct built_row *row = &all->builder.rows[model_row->index];
	builder_advance(&all->builder, row, time);
	return row;
}

static inline void defer(struct extraction *all, struct built_row *row, enum pending_kind pending)
{
	all->pending = pending;
	all->pending_row = row;
}

/* This and the other functions that are kept out of line would slow every MPI call. */
G_GNUC_NO_INLINE static void enter_frame(struct extraction *all, struct built_row *row, struct model_frame *frame)
{
	enum type_role role = type_role(frame->type);
	if (role == ROLE_PARALLEL)
		teams_end_joining(&all->teams, row);
	union frame_return back = {.place = row->place & (OP_SUBJECTS - 1), .waits = row->waits};
	back.is_ignored = row->waits && role != ROLE_TASK && role != ROLE_PARALLEL;
	back.is_ignored |= all->mpi.messages.rows[row->index].in_call;
	frame->data[all->slot] = back.data;
	if (back.is_ignored)
		return;

	row->links.count = 0;
	struct graph_code code = {.type = frame->type, .value = frame->value, .line = frame->line};
	code.line_type = code.line ? type_row(frame->type)->line_type : 0;
	if (role == ROLE_FUNCTION) {
		enter_place(&all->builder, row, CODE_FUNCTION, code);
		return;
	}
	all->pending_code = code;
	all->pending_depth = row->model->frames.open.count - 1;
	defer(all, row, PENDING_ENTRY);
}

static inline bool is_mpi_call(const struct model_frame *frame)
{
	return frame->exit_type == TYPE_MPI_POINT_TO_POINT;
}

static void enter(void *context, const struct model_row *model_row, struct model_frame *frame)
{
	struct extraction *all = context;
	struct built_row *row = reach(all, model_row, frame->entered);
	if (!row)
		return;
	if (!is_mpi_call(frame)) {
		enter_frame(all, row, frame);
		return;
	}
	frame->data[all->slot] = row->waits;
	if (G_UNLIKELY(row->waits))
		builder_end_wait(&all->builder, row, row->place);
	row->links.count = 0;
	row->waits = true;
	defer(all, row, PENDING_CALL_ENTRY);
}

static void leave_construct(struct extraction *all, struct built_row *row, const struct model_frame *frame,
                            uint32_t outer)
{
	switch (frame->type) {
	case TYPE_OMP_PARALLEL:
		teams_join(&all->teams, row, outer);
		tasks_forget_children(&all->tasks, row);
		break;
	case TYPE_OMP_BARRIER:
		teams_leave_barrier(&all->teams, row);
		tasks_forget_children(&all->tasks, row);
		break;
	case TYPE_OMP_TASKWAIT:
		tasks_leave_wait(&all->tasks, row, outer);
		break;
	case TYPE_OMP_TASKGROUP:
	case TYPE_OMP_TASKLOOP:
		tasks_leave_group(&all->tasks, row, outer);
		break;
	case TYPE_PTHREAD_CALL:
		locks_leave_pthread_call(&all->locks, row, frame->value);
		break;
	case TYPE_PTHREAD_FUNCTION:
		locks_end_pthread(&all->locks, row);
		break;
	}
}

G_GNUC_NO_INLINE static void leave_frame(struct extraction *all, struct built_row *row, const struct model_frame *frame)
{
	union frame_return back = {frame->data[all->slot]};
	if (back.is_ignored)
		return;
	enum type_role role = type_role(frame->type);

	/* Where frames cross, as when a function returns with a lock, the row stays in the inner one's place. */
	struct model_frame *inner = (struct model_frame *)frames_innermost(&row->model->frames, all->id);
	bool crosses = inner && inner > frame && !is_mpi_call(inner) &&
	               !(union frame_return){inner->data[all->slot]}.is_ignored;
	if (role == ROLE_TASK) {
		teams_end_task(&all->teams, row);
		tasks_end(&all->tasks, row, back.outer);
		builder_end_slack(&all->builder, row);
	} else if (role == ROLE_DEVICE_CALL) {
		devices_leave_call(&all->devices, row);
	} else if (role_is_device_work(role)) {
		devices_end_command(&all->devices, row);
	} else if (role != ROLE_FUNCTION) {
		leave_construct(all, row, frame, back.outer);
	}
	if (crosses) {
		union frame_return outer = {inner->data[all->slot]};
		outer.place = back.place;
		outer.waits = back.waits;
		inner->data[all->slot] = outer.data;
	} else if (!all->mpi.messages.rows[row->index].in_call) {
		row->place = back.place;
		row->waits = back.waits;
	}
	if (role == ROLE_PARALLEL)
		teams_leave_region(&all->teams, row, back.outer);
}

static void leave(void *context, const struct model_row *model_row, const struct model_frame *frame, uint64_t time)
{
	struct extraction *all = context;
	struct built_row *row = reach(all, model_row, time);
	if (row && is_mpi_call(frame)) {
		all->waited_before_call = frame->data[all->slot];
		defer(all, row, PENDING_CALL_EXIT);
	} else if (row) {
		leave_frame(all, row, frame);
	}
}

/* An event that is no link, and may say that the trace lacks something. */
G_GNUC_NO_INLINE static void take_notice(struct extraction *all, struct built_row *row,
                                         const struct trace_record *event)
{
	struct builder *builder = &all->builder;
	if (event->type == TYPE_TRACING_MODE && event->value == TRACING_BURSTS)
		builder_withhold(builder, "the trace has only bursts of computation");
	else if (event->type == TYPE_CUT_SHORT && event->value && event->time < builder->trace->window.to)
		builder_withhold(builder, "rank %u stops recording early, at %s", row->task,
		                 units_time(event->time).text);
	else if (untraced_report_has(event->type) && reach(all, row->model, event->time))
		estimates_take_untraced(&all->estimates, row, event);
}

static void take_event(void *context, const struct model_row *model_row, const struct trace_record *event)
{
	struct extraction *all = context;
	struct built_row *row = &all->builder.rows[model_row->index];
	bool is_sample = event->type - TYPE_SAMPLE < TYPE_SAMPLE_LEVELS_COUNT;
	if (all->pending_row != row || event->time > row->now || event->type == TYPE_SAMPLE)
		settle(all);
	bool in_call = all->mpi.messages.rows[row->index].in_call;
	if (G_UNLIKELY(event->type < TYPE_MPI_POINT_TO_POINT && !is_sample)) {
		take_notice(all, row, event);
		return;
	}
	if (G_UNLIKELY(event->type == TYPE_SAMPLE) && !in_call && reach(all, model_row, event->time)) {
		row->links.count = 0;
		defer(all, row, PENDING_SAMPLE);
	}
	if ((all->pending ? is_sample == (all->pending == PENDING_SAMPLE) : !is_sample && in_call) &&
	    row->links.count < MAX_LINKS)
		*GRAPH_ADD(&all->builder.model->pool, row->links) = (struct frame_link){event->type, event->value};
}

/* `until` is the end of the row's polling. */
G_GNUC_NO_INLINE static void note_polling(struct extraction *all, struct built_row *row, uint64_t until)
{
	if (row->now >= until)
		return;
	/* To mark a return from work between polls would count the earlier polls as work. */
	if (!row->slack.time) {
		struct graph_code loop = {.kind = CODE_MPI, .value = row->model->state.state};
		builder_name_work(&all->builder, row, places_child(&all->builder.places, row->place, loop));
		progress_enter(&all->mpi.progress, row);
	}
	progress_leave(&all->mpi.progress, row, until);
}

G_GNUC_NO_INLINE static void note_pause(struct builder *builder, const struct built_row *row,
                                        const struct state_track *pause)
{
	if (!builder->trace->rows[row->index].thread && pause->begin < builder->trace->window.to)
		builder_withhold(builder, "rank %u does not record from %s to %s", row->task,
		                 units_time(pause->begin).text, units_time(pause->end).text);
}

static void take_state(void *context, const struct model_row *model_row, const struct state_track *next)
{
	struct extraction *all = context;
	struct built_row *row = &all->builder.rows[model_row->index];
	if (all->pending && next->begin > all->pending_row->now)
		settle_pending(all);
	const struct state_track *ended = &model_row->state;
	if (G_UNLIKELY(!row->waits && (ended->state == STATE_WAIT || ended->state == STATE_PROBE)))
		note_polling(all, row, MIN(ended->end, next->begin));
	builder_advance(&all->builder, row, MIN(next->begin, all->builder.trace->window.to));
	if (G_UNLIKELY(next->state == STATE_DISABLED))
		note_pause(&all->builder, row, next);
}

static void take_message(void *context, const struct trace_record *record)
{
	struct extraction *all = context;
	const struct trace *trace = all->builder.trace;
	settle(all);
	if (trace->rows[record->row].device || record->time >= trace->window.to)
		return;
	if (trace->rows[record->message->receiver].device)
		devices_launch(&all->devices, record);
	else
		messages_add(&all->mpi.messages, record);
}

static void finish(void *context)
{
	struct extraction *all = context;
	settle(all);
	ending_close(&all->builder, &all->mpi);
}

static void free_extraction(void *all)
{
	graph_clear(&((struct extraction *)all)->graph);
}

struct graph *graph_attach(struct model *model)
{
	struct extraction *all = model_alloc(model, sizeof *all);
	builder_start(&all->builder, model, &all->graph);
	mpi_calls_start(&all->mpi, &all->builder);
	teams_start(&all->teams, &all->builder);
	tasks_start(&all->tasks, &all->builder);
	locks_start(&all->locks, &all->builder);
	devices_start(&all->devices, &all->builder);
	estimates_start(&all->estimates, &all->builder);
	all->slot = model_take_slot(model);
	all->id = model_add_visitor(model, (struct model_visitor){all, .needs_lines = true, .interest = follow,
	                                                          .enter = enter, .leave = leave, .event = take_event,
	                                                          .state = take_state, .message = take_message,
	                                                          .finish = finish, .free = free_extraction});
	return &all->graph;
}
