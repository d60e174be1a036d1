#include "analyzer/analyses/efficiency/time_use.h"

static inline uint64_t task_clock(const struct task_time *task, uint64_t time)
{
	return task->elapsed + (task->ticking ? time - task->started : 0);
}

static void count_time(struct time_use *use, struct thread_time *thread, uint64_t time)
{
	const struct state_track *state = &thread->row->state;
	struct task_time *task = &use->tasks[thread->task];
	uint64_t since = thread->now, in_state = CLAMP(state->end, since, time) - since;
	thread->now = time;
	thread->was_running = task->ticking && state->state == STATE_RUNNING && state->end >= time;
	if (!task->ticking)
		return;

	enum thread_activity activity = (enum thread_activity)__builtin_ctz(thread->activities);
	thread->times[activity] += time - since;
	if (G_UNLIKELY(thread->in_bursts) && activity == ACTIVITY_MPI)
		thread->gap_calls += time - since;
	else if (G_UNLIKELY(thread->in_bursts))
		thread->gaps += time - since - (state->state == STATE_IDLE ? 0 : in_state);
	if (state->state == STATE_RUNNING) {
		thread->useful += in_state;
	} else if (activity == ACTIVITY_OTHER && (state->state == STATE_WAIT || state->state == STATE_PROBE) &&
	           !thread->in_bursts) {
		/* A polling loop lies between calls. */
		thread->times[ACTIVITY_MPI] += in_state;
	}
}

/* Counts a thread's time up to `time`, and returns the thread. Call it before any change to the thread or its task. */
static inline struct thread_time *advance(struct time_use *use, uint32_t row, uint64_t time)
{
	struct thread_time *thread = &use->threads[row];
	if (time > thread->now)
		count_time(use, thread, time);
	return thread;
}

static void advance_task(struct time_use *use, uint32_t index, uint64_t time)
{
	const struct trace_task *task = &use->trace->tasks[index];
	for (uint32_t row = task->first_row; row < task->first_row + task->rows; row++)
		advance(use, row, time);
}

/* Starts or stops the task's clock, after a change to `threads_inside` or `paused`. */
static void update_clock(struct time_use *use, uint32_t index, uint64_t time)
{
	struct task_time *task = &use->tasks[index];
	if (task->ticking == (task->threads_inside && !task->paused))
		return;
	advance_task(use, index, time);
	task->elapsed = task_clock(task, time);
	task->started = time;
	task->ticking = !task->ticking;
}

static void cross_region(void *context, uint32_t row, uint64_t time, bool enters)
{
	struct time_use *use = context;
	use->tasks[use->threads[row].task].threads_inside += enters ? 1 : -1U;
	update_clock(use, use->threads[row].task, time);
}

static void end_recorded_stretch(struct time_use *use, uint64_t time)
{
	time = use->first_stop ? MIN(time, use->first_stop) : time;
	if (time > use->all_record_since && time - use->all_record_since > use->recorded.to - use->recorded.from)
		use->recorded = (struct time_window){use->all_record_since, time};
}

static void note_stop(struct time_use *use, struct thread_time *thread, uint64_t time)
{
	thread->cut_short = MAX(time, 1);
	use->first_stop = use->first_stop ? MIN(use->first_stop, thread->cut_short) : thread->cut_short;
}

static void take_state(void *context, const struct model_row *row, const struct state_track *next)
{
	struct time_use *use = context;
	struct thread_time *thread = advance(use, row->index, next->begin);
	struct task_time *task = &use->tasks[thread->task];
	if (G_UNLIKELY(task->paused != (next->state == STATE_DISABLED)) && thread->is_first) {
		task->paused = !task->paused;
		task->was_paused = true;
		if (!use->paused_tasks)
			end_recorded_stretch(use, next->begin);
		use->paused_tasks += task->paused ? 1 : -1U;
		use->all_record_since = next->begin;
		update_clock(use, thread->task, next->begin);
	}
}

static void fork_team(struct time_use *use, uint32_t index, uint64_t time)
{
	const struct trace_task *rows = &use->trace->tasks[index];
	for (uint32_t row = rows->first_row; row < rows->first_row + rows->rows; row++) {
		struct thread_time *thread = advance(use, row, time);
		thread->busy_at_fork = time_use_busy(thread);
	}
	use->tasks[index].forked = task_clock(&use->tasks[index], time);
}

/* A team's time has three parts: work and MPI; imbalance, which is how much less of those each thread has than the
 * slowest; and the rest, which is locks or the runtime's overhead. */
static void join_team(struct time_use *use, uint32_t index, uint64_t time)
{
	const struct trace_task *rows = &use->trace->tasks[index];
	struct task_time *task = &use->tasks[index];
	uint64_t team = 0, busy = 0, longest = 0, length = task_clock(task, time) - task->forked;
	for (uint32_t row = rows->first_row; row < rows->first_row + rows->rows; row++) {
		const struct thread_time *thread = advance(use, row, time);
		if (!thread->in_openmp)
			continue;
		uint64_t own = MIN(length, time_use_busy(thread) - thread->busy_at_fork);
		team++;
		busy += own;
		longest = MAX(longest, own);
		task->busy_in_teams += thread->is_first ? own : 0;
	}
	task->imbalance += team * longest - busy;
	task->overhead += team * (length - longest);
}

/* A parallel region has two frames on the thread that starts it: the construct, and the function that the team runs. */
static bool is_parallel(uint32_t type, enum type_role role)
{
	return role == ROLE_PARALLEL || type == TYPE_OMP_PARALLEL;
}

static void cross_parallel(struct time_use *use, struct thread_time *thread, uint64_t time, bool enters)
{
	struct task_time *task = &use->tasks[thread->task];
	thread->in_openmp = task->has_openmp = true;
	if (!thread->is_first)
		return;
	if (enters && !task->parallel_depth)
		fork_team(use, thread->task, time);
	else if (!enters && task->parallel_depth == 1)
		join_team(use, thread->task, time);
	task->parallel_depth += enters ? 1 : -1U;
}

static inline void set_activity(struct thread_time *thread, enum thread_activity activity, bool holds)
{
	thread->activities = (thread->activities & ~(1U << activity)) | (unsigned)holds << activity;
}

static void enter(void *context, const struct model_row *row, struct model_frame *frame)
{
	struct time_use *use = context;
	struct thread_time *thread = advance(use, row->index, frame->entered);
	enum type_role role = type_role(frame->type);
	if (role == ROLE_MPI_CALL) {
		set_activity(thread, ACTIVITY_MPI, true);
		use->has_mpi = true;
		if (frame->value == MPI_VALUE_FINALIZE) {
			use->tasks[thread->task].has_finalized = true;
			use->finalize_begin = frame->entered;
		}
	} else if (role == ROLE_TASK) {
		thread->in_openmp = true;
	} else {
		cross_parallel(use, thread, frame->entered, true);
	}
}

static void leave(void *context, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	struct time_use *use = context;
	struct thread_time *thread = advance(use, row->index, time);
	enum type_role role = type_role(frame->type);
	if (role == ROLE_MPI_CALL)
		set_activity(thread, ACTIVITY_MPI, false);
	else if (role != ROLE_TASK)
		cross_parallel(use, thread, time, false);
}

/* The statistic of the time in MPI includes the calls that a burst trace also shows, such as MPI_Init. */
static void take_gap_time(struct time_use *use, struct thread_time *thread, uint32_t type, uint64_t time)
{
	if (type == TYPE_GAP_MPI_TIME) {
		time -= MIN(time, thread->gap_calls);
		thread->gap_calls = 0;
		thread->times[ACTIVITY_MPI] += time;
		use->has_mpi = true;
	}
	*(type == TYPE_GAP_USEFUL_TIME ? &thread->gap_useful : &thread->gap_waits) += time;
}

/* A reading covers the time since the thread last read any counter or changed its set. */
static void take_reading(const struct time_use *use, struct thread_time *thread, const struct trace_record *event,
                         uint64_t increase)
{
	struct counter_use *counters = &thread->counters;
	if (event->time != counters->last_reading) {
		counters->previous_reading = counters->last_reading;
		counters->last_reading = event->time;
		counters->from = counters->to;
		counters->to = thread->useful;
	}
	if (!thread->was_running)
		return;
	if (counter_pair_take(&counters->pair, event->time, event->type, increase)) {
		counters->paired_instructions += counters->pair.instructions;
		counters->paired_cycles += counters->pair.cycles;
	}

	struct counter_sum *counted = event->type == TYPE_INSTRUCTIONS ? &counters->instructions
	                              : event->type == TYPE_CYCLES     ? &counters->cycles
	                                                               : NULL;
	/* The first reading in a window also covers time before the window. */
	uint64_t start = use->trace->window.from;
	bool began_earlier = (start || use->trace->excerpt) && counters->previous_reading <= start;
	if (!counted || !increase || began_earlier)
		return;
	counted->sum += increase;
	counted->time += counters->to - MAX(counters->from, counted->until);
	counted->until = counters->to;
}

static void take_event(void *context, const struct model_row *row, const struct trace_record *event)
{
	struct time_use *use = context;
	struct thread_time *thread = advance(use, row->index, event->time);
	uint64_t amount = (uint64_t)MAX(event->value, 0);
	enum type_role role = type_role(event->type);
	if (role == ROLE_COUNTER || event->type == TYPE_COUNTER_SET) {
		take_reading(use, thread, event, amount);
		return;
	}
	switch (event->type) {
	case TYPE_FLUSH:
		set_activity(thread, ACTIVITY_FLUSH, event->value);
		break;
	case TYPE_GAP_MPI_TIME:
	case TYPE_GAP_USEFUL_TIME:
	case TYPE_GAP_SYNC_TIME:
	case TYPE_GAP_OVERHEAD_TIME:
		if (amount && use->tasks[thread->task].threads_inside)
			take_gap_time(use, thread, event->type, amount);
		break;
	case TYPE_TRACING_MODE:
		use->has_bursts |= thread->in_bursts = event->value == TRACING_BURSTS;
		break;
	case TYPE_RUNTIME_WORKER:
		thread->runs_tasks = true;
		break;
	case TYPE_PTHREAD_FUNCTION:
		thread->is_pthread = true;
		break;
	case TYPE_CUT_SHORT:
		if (event->value)
			note_stop(use, thread, event->time);
		break;
	}
}

/* The details of frames, and the other values that last an instant, say nothing of a thread's time. */
static enum model_interest follow(G_GNUC_UNUSED void *use, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	struct type_traits traits = type_traits(type);
	if (traits.role == ROLE_MPI_CALL || traits.role == ROLE_TASK || is_parallel(type, traits.role))
		return FOLLOW_FRAMES;
	if (type == TYPE_FLUSH || type == TYPE_PTHREAD_FUNCTION)
		return FOLLOW_EVENTS;
	bool is_detail = traits.role == ROLE_LINE || role_is_frame(traits.role) || traits.family == FAMILY_MPI ||
	                 traits.nesting == NESTING_INSTANT;
	return is_detail ? FOLLOW_NOTHING : FOLLOW_EVENTS;
}

/* A task's first thread always has work, so whatever part of the gaps between bursts it does not wait is useful. */
static void add_short_computations(struct time_use *use, const struct trace_task *task)
{
	struct thread_time *first = &use->threads[task->first_row];
	first->gap_useful = first->gaps - MIN(first->gaps, first->gap_waits);
	for (struct thread_time *thread = first; thread < first + task->rows; thread++)
		thread->useful += thread->gap_useful;
}

static void finish(void *context)
{
	struct time_use *use = context;
	const struct trace *trace = use->trace;
	uint64_t end = trace_span(trace).to;
	for (uint32_t i = 0; i < trace->task_count; i++) {
		struct task_time *task = &use->tasks[i];
		struct thread_time *first = &use->threads[trace->tasks[i].first_row];
		/* After a thread's last record, no statistic says what part of a gap was useful. */
		uint64_t last_record = MAX(first->row->seen_until, 1) - 1;
		advance(use, first->row->index, last_record);
		add_short_computations(use, &trace->tasks[i]);
		advance_task(use, i, end);
		if (task->parallel_depth)
			join_team(use, i, end);
		task->elapsed = task_clock(task, end);
		task->ticking = false;
		use->runtime = MAX(use->runtime, task->elapsed);

		/* Extrae does not mark a rank that stops early. Such a rank just never reaches MPI_Finalize. */
		if (!task->has_finalized && !task->was_paused && !first->cut_short &&
		    !trace_row_is_monitor(&trace->rows[first->row->index]) && last_record < use->finalize_begin &&
		    end == trace->duration)
			note_stop(use, first, last_record);
	}
	if (!use->paused_tasks)
		end_recorded_stretch(use, end);
}

const struct time_use *time_use_attach(struct model *model, struct named_region *region)
{
	const struct trace *trace = model->trace;
	struct time_use *use = model_alloc(model, sizeof *use);
	*use = (struct time_use){.trace = trace,
	                         .region = region,
	                         .threads = model_alloc(model, trace->row_count * sizeof *use->threads),
	                         .tasks = model_alloc(model, trace->task_count * sizeof *use->tasks),
	                         .devices = devices_attach(model),
	                         .all_record_since = trace_span(trace).from};
	for (uint32_t i = 0; i < trace->row_count; i++) {
		use->threads[i] = (struct thread_time){.row = &model->rows[i],
		                                       .now = trace_span(trace).from,
		                                       .activities = 1 << ACTIVITY_OTHER,
		                                       .is_first = !trace->rows[i].thread,
		                                       .task = trace->rows[i].task};
	}
	for (uint32_t i = 0; !region && i < trace->task_count; i++)
		use->tasks[i] =
			(struct task_time){.threads_inside = 1, .ticking = true, .started = trace_span(trace).from};

	if (region)
		region_attach(region, model, cross_region, use);
	model_add_visitor(model, (struct model_visitor){use, .interest = follow, .enter = enter, .leave = leave,
	                                                .event = take_event, .state = take_state, .finish = finish});
	return use;
}
