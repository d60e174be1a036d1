#include "analyzer/analyses/hang/stops.h"

/* Beyond this many, collectives are not compared, and count as entered. */
enum { MOST_ENTRIES = 1 << 20 };

struct group_members {
	struct map_key group;
	GArray *tasks;
};

/* A collective that some members have yet to enter. The key is the group and the instance. */
struct open_collective {
	struct map_key key;
	struct collective_entry first, root;
	uint32_t entered;
};

/* The key is the group and the task, then the high half of the instance, which tells windows and files apart. */
struct task_progress {
	struct map_key key;
	int64_t instance;
};

const GArray *stops_members(const struct stops *stops, int64_t group)
{
	static const GArray none;
	const struct group_members *members = map_find(&stops->groups, (uint64_t)group, 0);
	return members ? members->tasks : &none;
}

bool stops_has_entered(const struct stops *stops, uint32_t task, int64_t group, int64_t instance)
{
	const struct task_progress *progress =
		map_find(&stops->progress, (uint64_t)group << 32 | task, (uint64_t)instance >> 32);
	return progress ? progress->instance >= instance : stops->progress.count == MOST_ENTRIES;
}

static void note_mismatch(struct stops *stops, int64_t group, struct collective_entry one,
                          struct collective_entry other)
{
	struct collective_mismatch *mismatch = map_find(&stops->mismatches, (uint64_t)group, 0)
	                                               ? NULL
	                                               : map_add(&stops->mismatches, (uint64_t)group, 0);
	if (mismatch)
		*mismatch = (struct collective_mismatch){mismatch->group, {one, other}};
}

/* Only the calls of collectives proper must be equal: MPI_Start stands for any, and a file's may differ in form. */
static void join(struct stops *stops, uint32_t task, const struct row_stop *stop)
{
	struct task_progress *progress =
		map_get(&stops->progress, (uint64_t)stop->group << 32 | task, (uint64_t)stop->instance >> 32);
	if (progress)
		progress->instance = MAX(progress->instance, stop->instance);
	struct open_collective *open = map_get(&stops->instances, (uint64_t)stop->group, (uint64_t)stop->instance);
	if (!open)
		return;
	struct collective_entry entry = {task, stop->call};
	const struct stop_frame *first = &open->first.call;
	if (!open->entered++)
		open->first = entry;
	bool is_comparable = (first->type == TYPE_MPI_COLLECTIVE || entry.call.type == TYPE_MPI_COLLECTIVE) &&
	                     first->type != TYPE_MPI_POINT_TO_POINT && entry.call.type != TYPE_MPI_POINT_TO_POINT;
	if (is_comparable && first->value != entry.call.value)
		note_mismatch(stops, stop->group, open->first, entry);
	else if (stop->is_root && open->root.call.type)
		note_mismatch(stops, stop->group, open->root, entry);
	open->root = stop->is_root ? entry : open->root;
	if (open->entered >= stops_members(stops, stop->group)->len)
		map_remove(&stops->instances, (uint64_t)stop->group, (uint64_t)stop->instance);
}

/* A call's details come in any order, so it joins its collective at its end, or when MPI_Startall names the next. */
static void join_if_due(struct stops *stops, uint32_t row)
{
	struct row_stop *stop = &stops->rows[row];
	if (stop->instance && stop->group && !stop->has_joined)
		join(stops, stops->trace->rows[row].task, stop);
	stop->has_joined = true;
}

static void enter(void *context, const struct model_row *row, struct model_frame *frame)
{
	struct row_stop *stop = &((struct stops *)context)->rows[row->index];
	if (type_is_mpi_call(frame->type))
		*stop = (struct row_stop){.call = {frame->type, frame->value, .entered = frame->entered},
		                          .in_bursts = stop->in_bursts,
		                          .burst_end = stop->burst_end};
}

/* A cut leaves all open frames at its own time, the innermost first. */
static void leave(void *context, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	struct stops *stops = context;
	struct row_stop *stop = &stops->rows[row->index];
	enum type_role role = type_role(frame->type);
	if (time != stop->left_at)
		stop->region.type = stop->construct.type = 0;
	stop->left_at = time;
	struct stop_frame *kept = role_is_region(role) ? &stop->region : &stop->construct;
	if (role == ROLE_MPI_CALL) {
		stop->call_left = time;
		join_if_due(stops, row->index);
	} else if (!kept->type && !stop->region.type) {
		*kept = (struct stop_frame){frame->type, frame->value, frame->line, frame->entered, 0};
	}
}

static void take_state(void *context, const struct model_row *row, const struct state_track *next)
{
	struct row_stop *stop = &((struct stops *)context)->rows[row->index];
	stop->burst_end = next->state == STATE_RUNNING ? next->end : stop->burst_end;
	if (row->call.is_open || (next->state != STATE_WAIT && next->state != STATE_PROBE))
		return;
	stop->first_miss = stop->first_miss ? stop->first_miss : next->begin;
	stop->polled += next->end - next->begin;
	stop->last_poll = next->end;
	stop->poll_state = next->state;
}

static bool counts_misses(uint32_t type)
{
	return type == TYPE_MPI_TEST_MISSES || type == TYPE_MPI_IPROBE_MISSES || type == TYPE_MPI_IMPROBE_MISSES ||
	       type == TYPE_MPI_GET_STATUS_MISSES;
}

static void take_detail(struct unfinished_operation *operation, uint32_t type, int64_t value)
{
	operation->is_awaited |= type == TYPE_MPI_AWAITED;
	operation->peer = type == TYPE_MPI_PEER ? value : operation->peer;
	operation->tag = type == TYPE_MPI_TAG ? value : operation->tag;
	operation->group = type == TYPE_MPI_GROUP ? value : operation->group;
	operation->instance = type == TYPE_MPI_INSTANCE ? value : operation->instance;
}

static void take_cut(struct row_stop *stop, const struct model_row *row, const struct trace_record *event)
{
	stop->why = (enum cut_short)event->value;
	stop->time = event->time;
	stop->state = row->state.end >= event->time ? row->state.state : STATE_IDLE;
	stop->state_since = row->state.begin;
	stop->awaits_lock = stop->lock.type && (!stop->lock_got || stop->lock_got == event->time);
	if (stop->left_at != event->time)
		stop->region.type = stop->construct.type = 0;
}

static bool is_gap_time(uint32_t type)
{
	return type == TYPE_GAP_P2P_TIME || type == TYPE_GAP_COLLECTIVE_TIME || type == TYPE_GAP_OTHER_TIME ||
	       type == TYPE_GAP_SYNC_TIME;
}

static void take_event(void *context, const struct model_row *row, const struct trace_record *event)
{
	struct stops *stops = context;
	struct row_stop *stop = &stops->rows[row->index];
	if (event->type == TYPE_MPI_UNFINISHED) {
		stop->operation = stops->operations.count + 1;
		ARRAY_RESERVE(&trace_allocator, stops->operations, stops->operations.count + 1);
		stops->operations.items[stops->operations.count++] =
			(struct unfinished_operation){(enum unfinished)event->value, .tag = ANY_TAG, .row = row->index};
	} else if (event->type == TYPE_CUT_SHORT) {
		take_cut(stop, row, event);
	} else if (event->type == TYPE_TRACING_MODE) {
		stops->has_bursts |= stop->in_bursts = event->value == TRACING_BURSTS;
	} else if (is_gap_time(event->type)) {
		if (event->time > stop->gap.entered || event->value > stop->gap.value)
			stop->gap = (struct stop_frame){event->type, event->value, .entered = event->time};
	} else if (stop->operation) {
		take_detail(&stops->operations.items[stop->operation - 1], event->type, event->value);
	} else if (event->type == TYPE_MPI_REQUEST_STARTED && stop->call.type == TYPE_MPI_POINT_TO_POINT) {
		join_if_due(stops, row->index);
	} else if (event->type == TYPE_MPI_INSTANCE) {
		stop->instance = event->value;
		stop->has_joined = false;
		if (!row->call.is_open)
			join_if_due(stops, row->index);
	} else if (event->type == TYPE_MPI_GROUP || event->type == TYPE_MPI_COMMUNICATOR) {
		stop->group = event->value ? event->value : stop->group;
	} else if (counts_misses(event->type) && !event->value && !stop->first_miss) {
		stop->first_miss = event->time;
	} else if (event->type == TYPE_MPI_ROOT) {
		stop->is_root = event->value;
	} else if (event->type == TYPE_CALLER_LINE) {
		stop->call.line = row->call.is_open ? event->value : stop->call.line;
		stop->call.caller = row->call.is_open ? row->call.caller : stop->call.caller;
	} else if (event->type == TYPE_SAMPLE) {
		stop->sample = (struct stop_frame){TYPE_SAMPLE, event->value, .entered = event->time};
	} else if (event->type == TYPE_SAMPLE_LINE) {
		stop->sample.line = event->value;
	} else if (type_role(event->type) == ROLE_LOCK && event->value == LOCK_ACQUIRING) {
		stop->lock = (struct stop_frame){event->type, event->value, .entered = event->time};
		stop->lock_got = 0;
	} else if (stop->lock.type && !stop->lock_got) {
		stop->lock_got = event->type == stop->lock.type ? event->time : 0;
		stop->lock.line = event->type == type_row(stop->lock.type)->line_type ? event->value : stop->lock.line;
	}
}

static enum model_interest follow(G_GNUC_UNUSED void *stops, uint32_t type, bool on_device)
{
	struct type_traits traits = type_traits(type);
	if (on_device)
		return FOLLOW_NOTHING;
	if (role_is_frame(traits.role))
		return FOLLOW_FRAMES;
	bool matters = traits.family == FAMILY_MPI || traits.role == ROLE_LOCK ||
	               (traits.role == ROLE_LINE && traits.family == FAMILY_OPENMP) || type == TYPE_CUT_SHORT ||
	               type == TYPE_CALLER_LINE || type == TYPE_SAMPLE || type == TYPE_SAMPLE_LINE ||
	               type == TYPE_TRACING_MODE || is_gap_time(type);
	return matters ? FOLLOW_EVENTS : FOLLOW_NOTHING;
}

static int compare_tasks(const void *a, const void *b)
{
	return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* A communicator's line is c:APPLICATION:ID:COUNT:TASK:TASK... */
static void read_groups(struct stops *stops)
{
	for (guint i = 0; i < stops->trace->communicators->len; i++) {
		g_auto(GStrv) fields = g_strsplit(stops->trace->communicators->pdata[i], ":", 0);
		struct group_members *members =
			*fields[0] == 'c' && g_strv_length(fields) > 4
				? map_get(&stops->groups, g_ascii_strtoull(fields[2], NULL, 10), 0)
				: NULL;
		if (!members || members->tasks)
			continue;
		members->tasks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
		for (char **field = fields + 4; *field; field++) {
			uint32_t task = (uint32_t)g_ascii_strtoull(*field, NULL, 10) - 1;
			if (task < stops->trace->task_count)
				g_array_append_val(members->tasks, task);
		}
		g_array_sort(members->tasks, compare_tasks);
	}
}

static void free_stops(void *context)
{
	struct stops *stops = context;
	MAP_EACH (struct group_members, members, &stops->groups)
		g_array_unref(members->tasks);
	g_free(stops->operations.items);
}

const struct stops *stops_attach(struct model *model)
{
	struct stops *stops = model_alloc(model, sizeof *stops);
	*stops = (struct stops){model->trace,
	                        model_alloc(model, model->trace->row_count * sizeof *stops->rows),
	                        .mismatches = MAP_WITH(&model->pool, struct collective_mismatch, MOST_ENTRIES),
	                        .groups = MAP_WITH(&model->pool, struct group_members, MOST_ENTRIES),
	                        .instances = MAP_WITH(&model->pool, struct open_collective, MOST_ENTRIES / 8),
	                        .progress = MAP_WITH(&model->pool, struct task_progress, MOST_ENTRIES)};
	read_groups(stops);
	model_add_visitor(model, (struct model_visitor){stops, .needs_lines = true, .interest = follow, .enter = enter,
	                                                .leave = leave, .event = take_event, .state = take_state,
	                                                .free = free_stops});
	return stops;
}
