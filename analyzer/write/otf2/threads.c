#include "analyzer/write/otf2/threads.h"

#include "analyzer/analyses/graph/extract/mpi/call_traits.h"

/* A frame's data is the ID of its region, or one of these. */
enum { FRAME_OF_FORK = 1, FIRST_REGION_ID };

struct open_region {
	uint64_t id;
	OTF2_RegionRef region;
	enum archive_step entry;
};

/* Only the outermost teams of a rank's first thread are teams in the archive. A member stays in its parallel region
 * until the join, and waits there in an implicit barrier. */
struct stepping_row {
	ARRAY(struct open_region) open;
	uint64_t parallel, barrier; /* the IDs of those two regions, or 0 */
	uint64_t joined;            /* when it became a member */
	uint64_t meeting;
	/* Links follow a call's exit, so the call is closed only by what the row does next. */
	uint64_t left_call, left_at; /* the ID of its region, or 0 */
	struct model_call call;
	bool is_in_call;
	bool is_late; /* the join has come while it was still at work, as it does at the end of a window */
};

struct stepping_team {
	bool is_open;
	uint64_t meeting;
	ARRAY(uint32_t) rows;
};

struct thread_steps {
	struct model *model;
	struct archive_definitions *definitions;
	struct steps *steps;
	struct mpi_steps *mpi;
	unsigned id, slot;
	uint64_t next_region_id;
	struct stepping_team *teams; /* for each task */
	struct stepping_row rows[];
};

static uint64_t open_region(struct thread_steps *threads, uint32_t row, uint64_t time, OTF2_RegionRef region,
                            enum archive_step entry)
{
	struct stepping_row *own = &threads->rows[row];
	ARRAY_RESERVE(&threads->model->pool, own->open, own->open.count + 1);
	own->open.items[own->open.count++] = (struct open_region){threads->next_region_id, region, entry};
	STEPS_ADD(threads->steps, row, entry, time, region);
	return threads->next_region_id++;
}

/* Regions must nest, so those that cross the one that is left are split there. */
static void close_region(struct thread_steps *threads, uint32_t row, uint64_t time, uint64_t id)
{
	struct stepping_row *own = &threads->rows[row];
	struct open_region *end = own->open.items + own->open.count--, *open = end;
	do {
		open--;
		STEPS_ADD(threads->steps, row, open->entry == STEP_ENTER ? STEP_LEAVE : STEP_LEAVE_CALL, time,
		          open->region);
	} while (open->id != id);
	for (; open + 1 < end; open++) {
		open[0] = open[1];
		STEPS_ADD(threads->steps, row, open->entry, time, open->region);
	}
}

/* Call it before any step of the row at `time`. */
static void settle(struct thread_steps *threads, uint32_t row, uint64_t time)
{
	struct stepping_row *own = &threads->rows[row];
	if (own->left_call) {
		mpi_steps_end_call(threads->mpi, row, &own->call, own->left_at);
		close_region(threads, row, own->left_at, own->left_call);
		own->left_call = 0;
		own->is_in_call = false;
	}
	if (!own->is_in_call)
		mpi_steps_add_loose_sends(threads->mpi, row, time);
}

static struct stepping_team *team_of(const struct thread_steps *threads, uint32_t row)
{
	return &threads->teams[threads->model->trace->rows[row].task];
}

static void leave_team(struct thread_steps *threads, uint32_t row, uint64_t time)
{
	struct stepping_row *own = &threads->rows[row];
	settle(threads, row, time);
	close_region(threads, row, time, own->barrier);
	close_region(threads, row, time, own->parallel);
	STEPS_ADD(threads->steps, row, STEP_TEAM_END, time, own->meeting);
	own->parallel = own->barrier = 0;
	own->is_late = false;
}

/* A team whose first thread had left the region before the window is no team. */
static void join_team(struct thread_steps *threads, uint32_t primary, uint64_t time)
{
	struct stepping_team *team = team_of(threads, primary);
	if (threads->rows[primary].parallel) {
		OTF2_CommRef members = archive_team(threads->definitions, team->rows.items, (uint32_t)team->rows.count);
		*steps_meeting(threads->steps, team->meeting) = (struct step_meeting){true, .communicator = members};
	}
	ARRAY_EACH (row, team->rows) {
		if (threads->rows[*row].barrier)
			leave_team(threads, *row, time);
		else
			threads->rows[*row].is_late = true;
	}
	STEPS_ADD(threads->steps, primary, STEP_JOIN, time, team->meeting);
	team->is_open = false;
	team->rows.count = 0;
}

static enum model_interest follow(G_GNUC_UNUSED void *threads, uint32_t type, bool on_device)
{
	enum type_role role = type_role(type);
	if (role_is_frame(role) && (on_device || !role_is_device_work(role)))
		return FOLLOW_FRAMES;
	bool is_link = type == TYPE_OMP_TEAM || type_traits(type).family == FAMILY_MPI;
	return is_link || role_is_counter(role) ? FOLLOW_EVENTS : FOLLOW_NOTHING;
}

static enum archive_step entry_of(const struct model_frame *frame)
{
	if (!type_is_mpi_call(frame->type))
		return STEP_ENTER;
	if (call_traits(frame->value) & CALL_RECEIVES)
		return STEP_ENTER_RECEIVE;
	return call_traits(frame->value) & (CALL_POSTS | CALL_STARTS) ? STEP_ENTER_POSTING : STEP_ENTER_CALL;
}

static void enter(void *context, const struct model_row *row, struct model_frame *frame)
{
	struct thread_steps *threads = context;
	struct stepping_row *own = &threads->rows[row->index];
	struct stepping_team *team = team_of(threads, row->index);
	settle(threads, row->index, frame->entered);
	if (frame->type == TYPE_OMP_PARALLEL && !team->is_open && !threads->model->trace->rows[row->index].thread) {
		team->is_open = true;
		team->meeting = threads->steps->meeting_count++;
		STEPS_ADD(threads->steps, row->index, STEP_FORK, frame->entered, team->meeting);
		frame->data[threads->slot] = FRAME_OF_FORK;
		return;
	}
	if (frame->type == TYPE_OMP_FUNCTION && team->is_open && !own->parallel) {
		own->parallel = threads->next_region_id;
		own->joined = frame->entered;
		own->meeting = team->meeting;
		ARRAY_RESERVE(&threads->model->pool, team->rows, team->rows.count + 1);
		team->rows.items[team->rows.count++] = row->index;
		STEPS_ADD(threads->steps, row->index, STEP_TEAM_BEGIN, frame->entered, team->meeting);
	}
	enum archive_step entry = entry_of(frame);
	own->is_in_call |= entry != STEP_ENTER;
	frame->data[threads->slot] =
		open_region(threads, row->index, frame->entered, archive_region(threads->definitions, frame), entry);
}

static void leave(void *context, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	struct thread_steps *threads = context;
	struct stepping_row *own = &threads->rows[row->index];
	uint64_t id = frame->data[threads->slot];
	settle(threads, row->index, time);
	if (frame->exit_type == TYPE_MPI_POINT_TO_POINT) {
		own->left_call = id;
		own->left_at = time;
		own->call = row->call;
	} else if (id == FRAME_OF_FORK) {
		join_team(threads, row->index, time);
	} else if (id == own->parallel) {
		own->barrier = open_region(threads, row->index, time, ARCHIVE_JOIN, STEP_ENTER);
		if (own->is_late)
			leave_team(threads, row->index, time);
	} else {
		close_region(threads, row->index, time, id);
	}
}

/* The number of a team follows a thread's entry, unless the team is the outermost. */
static void take_team_number(struct thread_steps *threads, const struct trace_record *event)
{
	struct stepping_row *own = &threads->rows[event->row];
	struct stepping_team *team = team_of(threads, event->row);
	if (own->parallel && own->joined == event->time && own->open.items[own->open.count - 1].id == own->parallel &&
	    team->rows.count && team->rows.items[team->rows.count - 1] == event->row) {
		own->parallel = 0;
		team->rows.count--;
	}
}

static void take_reading(struct thread_steps *threads, const struct trace_record *event)
{
	struct archive_location *location = &threads->definitions->locations[event->row];
	size_t index = 0;
	while (index < location->counters.count && location->counters.items[index] != event->type)
		index++;
	if (index == ARCHIVE_MOST_COUNTERS)
		return;
	if (index == location->counters.count) {
		ARRAY_RESERVE(&threads->model->pool, location->counters, index + 1);
		location->counters.items[location->counters.count++] = event->type;
	}
	if (event->time > threads->rows[event->row].left_at)
		settle(threads, event->row, event->time);
	STEPS_ADD(threads->steps, event->row, STEP_READING, event->time, index, (uint64_t)event->value);
}

static void take_event(void *context, G_GNUC_UNUSED const struct model_row *row, const struct trace_record *event)
{
	struct thread_steps *threads = context;
	if (event->type == TYPE_OMP_TEAM)
		take_team_number(threads, event);
	else if (type_is_counter(event->type))
		take_reading(threads, event);
	else
		mpi_steps_take_link(threads->mpi, event);
}

static void take_message(void *context, const struct trace_record *message)
{
	struct thread_steps *threads = context;
	if (message->time > threads->rows[message->row].left_at)
		settle(threads, message->row, message->time);
	mpi_steps_take_message(threads->mpi, message);
}

static void finish(void *context)
{
	struct thread_steps *threads = context;
	const struct model *model = threads->model;
	uint64_t end = trace_span(model->trace).to;
	for (const struct model_row *row = model->rows; row < model->rows + model->trace->row_count; row++)
		for (size_t depth = row->frames.open.count; depth--;)
			if (row->frames.open.items[depth].visitors >> threads->id & 1)
				leave(threads, row, &row->frames.open.items[depth], end);
	for (uint32_t row = 0; row < model->trace->row_count; row++) {
		settle(threads, row, UINT64_MAX);
		if (threads->rows[row].open.count)
			close_region(threads, row, end, threads->rows[row].open.items->id);
	}
}

void thread_steps_attach(struct model *model, struct archive_definitions *definitions, struct steps *steps,
                         struct mpi_steps *mpi)
{
	const struct trace *trace = model->trace;
	struct thread_steps *threads = model_alloc(model, sizeof *threads + trace->row_count * sizeof *threads->rows);
	*threads = (struct thread_steps){model,
	                                 definitions,
	                                 steps,
	                                 mpi,
	                                 .next_region_id = FIRST_REGION_ID,
	                                 model_alloc(model, trace->task_count * sizeof *threads->teams)};
	threads->slot = model_take_slot(model);
	threads->id =
		model_add_visitor(model, (struct model_visitor){threads, .needs_lines = true, .interest = follow,
	                                                        .enter = enter, .leave = leave, .event = take_event,
	                                                        .message = take_message, .finish = finish});
	for (uint32_t task = 0; task < trace->task_count; task++)
		open_region(threads, trace->tasks[task].first_row, trace_span(trace).from, ARCHIVE_PROGRAM, STEP_ENTER);
}
