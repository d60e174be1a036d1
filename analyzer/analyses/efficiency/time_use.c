#include "analyzer/analyses/efficiency/time_use.h"

/* Code beyond these limits counts as the code around it. */
enum { MAX_CODES = 1 << 16, MAX_WORKS = 1 << 20 };

static inline uint64_t task_clock(const struct task_time *task, uint64_t time)
{
	return task->elapsed + (task->ticking ? time - task->started : 0);
}

static inline struct code_work *work_at(const struct time_use *use, uint64_t index)
{
	return (struct code_work *)use->works.items + index;
}

static inline void add_useful(struct time_use *use, struct thread_time *thread, struct task_time *task, uint64_t time)
{
	thread->useful += time;
	work_at(use, thread->work)->useful += time;
	if (!task->parallel_depth && thread->is_first) {
		time_use_code(use, thread->code)->serial += time;
		task->serial += time;
		task->serial_since_join += time;
	}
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
	if (!in_state)
		return;
	thread->last_active = task_clock(task, since + in_state);
	if (state->state == STATE_RUNNING)
		add_useful(use, thread, task, in_state);
	else if (state->state == STATE_IO && activity == ACTIVITY_OTHER)
		thread->io += in_state;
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

static void take_state(void *context, const struct model_row *row, const struct state_track *next)
{
	struct time_use *use = context;
	struct thread_time *thread = advance(use, row->index, next->begin);
	struct task_time *task = &use->tasks[thread->task];
	if (G_UNLIKELY(task->paused != (next->state == STATE_DISABLED)) && thread->is_first) {
		task->paused = !task->paused;
		task->was_paused = true;
		update_clock(use, thread->task, next->begin);
	}
}

static void fork_team(struct time_use *use, uint32_t index, uint64_t time)
{
	const struct trace_task *rows = &use->trace->tasks[index];
	for (uint32_t row = rows->first_row; row < rows->first_row + rows->rows; row++) {
		struct thread_time *thread = advance(use, row, time);
		thread->useful_at_fork = thread->useful;
		thread->mpi_at_fork = thread->times[ACTIVITY_MPI];
		thread->lock_at_fork = thread->times[ACTIVITY_LOCK];
	}
	use->tasks[index].forked = task_clock(&use->tasks[index], time);
	use->tasks[index].parallel_code = 0;
}

/* A team's time has three parts: work and MPI; imbalance, which is how much less of those each thread has than the
 * slowest; and the rest, which is locks or the runtime's overhead. */
static void join_team(struct time_use *use, uint32_t index, uint64_t time)
{
	const struct trace_task *rows = &use->trace->tasks[index];
	struct task_time *task = &use->tasks[index];
	uint64_t team = 0, busy = 0, longest = 0, locked = 0, length = task_clock(task, time) - task->forked;
	uint32_t slowest = rows->first_row;

	for (uint32_t row = rows->first_row; row < rows->first_row + rows->rows; row++) {
		const struct thread_time *thread = advance(use, row, time);
		if (!thread->in_openmp)
			continue;
		uint64_t own = MIN(length, thread->useful - thread->useful_at_fork + thread->times[ACTIVITY_MPI] -
		                                   thread->mpi_at_fork);
		team++;
		busy += own;
		locked += thread->times[ACTIVITY_LOCK] - thread->lock_at_fork;
		slowest = own > longest ? row : slowest;
		longest = MAX(longest, own);
	}

	struct code_time *code = time_use_code(use, task->parallel_code);
	uint64_t imbalance = team * longest - busy, rest = team * (length - longest);
	code->executions += length > 0;
	code->imbalance += imbalance;
	/* Threads that pass a lock one by one also wait for each other at the end, about as long again. */
	code->lock_waits += MIN(rest, 2 * locked);
	code->overhead += rest - MIN(rest, 2 * locked);
	code->serial_before += task->serial_since_join;
	task->serial_since_join = 0;
	if (imbalance > code->worst_imbalance) {
		code->worst_imbalance = imbalance;
		code->slowest_row = slowest;
	}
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

/* OpenMP regions of one function may share its label, so their lines tell them apart. */
static void enter_code(struct time_use *use, struct thread_time *thread, const struct model_frame *frame,
                       enum type_role role)
{
	uint64_t major = frame->type | (role == ROLE_FUNCTION ? 0 : (uint64_t)frame->line << 32);
	struct code_time *code = map_get(&use->codes, major, (uint64_t)frame->value);
	struct code_work *work =
		code ? map_get(&use->works, thread->row->index, (uint64_t)(code - time_use_code(use, 0))) : NULL;
	thread->in_openmp |= role == ROLE_TASK;
	if (!work)
		return;
	code->line = frame->line ? frame->line : code->line;
	thread->code = (uint32_t)work->key.minor;
	thread->work = (uint32_t)(work - work_at(use, 0));

	struct task_time *task = &use->tasks[thread->task];
	if (role == ROLE_PARALLEL && task->parallel_depth <= 2 && thread->is_first)
		task->parallel_code = thread->code;
}

static inline void set_activity(struct thread_time *thread, enum thread_activity activity, bool holds)
{
	thread->activities = (thread->activities & ~(1U << activity)) | (unsigned)holds << activity;
}

static inline void enter_mpi(struct time_use *use, struct thread_time *thread, const struct model_frame *call)
{
	set_activity(thread, ACTIVITY_MPI, true);
	use->has_mpi = true;
	waits_enter(use->waits, thread->row, thread->code, thread->useful);
	if (call->value == MPI_VALUE_FINALIZE) {
		struct task_time *task = &use->tasks[thread->task];
		task->finalized = MAX(task_clock(task, call->entered), 1);
		use->finalize_begin = call->entered;
	}
}

static inline void leave_mpi(struct time_use *use, struct thread_time *thread, uint64_t time)
{
	set_activity(thread, ACTIVITY_MPI, false);
	if (use->tasks[thread->task].ticking)
		waits_leave(use->waits, thread->row, time);
}

/* A region's frame has as its data the index of the work that the thread does inside it. */
static void enter(void *context, const struct model_row *row, struct model_frame *frame)
{
	struct time_use *use = context;
	struct thread_time *thread = advance(use, row->index, frame->entered);
	enum type_role role = type_role(frame->type);
	if (role == ROLE_MPI_CALL)
		enter_mpi(use, thread, frame);
	else if (is_parallel(frame->type, role))
		cross_parallel(use, thread, frame->entered, true);
	if (role_is_region(role)) {
		enter_code(use, thread, frame, role);
		frame->data[use->id] = thread->work;
	}
}

static void leave(void *context, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	struct time_use *use = context;
	struct thread_time *thread = advance(use, row->index, time);
	enum type_role role = type_role(frame->type);
	if (role == ROLE_MPI_CALL)
		leave_mpi(use, thread, time);
	else if (is_parallel(frame->type, role))
		cross_parallel(use, thread, time, false);
	if (!role_is_region(role))
		return;

	const struct model_frame *around = frames_innermost(&row->frames, use->id);
	while (around && !role_is_region(type_role(around->type)))
		around = frames_parent(&row->frames, around, use->id);
	thread->work = around ? (uint32_t)around->data[use->id] : row->index;
	thread->code = (uint32_t)work_at(use, thread->work)->key.minor;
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

/* Moves a throttled function's estimated time to it, from the code that the thread is in. */
static void take_untraced(struct time_use *use, const struct thread_time *thread, struct untraced_report *report)
{
	const struct untraced_function *function = report ? untraced_report_function(report) : NULL;
	if (function && !report->has_times)
		map_get(&use->throttled, function->type, (uint64_t)function->value);
	const struct task_time *task = &use->tasks[thread->task];
	struct code_time *code = function && report->own_ns && task->ticking
	                                 ? map_get(&use->codes, function->type, (uint64_t)function->value)
	                                 : NULL;
	struct code_work *work =
		code ? map_get(&use->works, thread->row->index, (uint64_t)(code - time_use_code(use, 0))) : NULL;
	if (!work)
		return;
	uint64_t time = MIN(report->own_ns, work_at(use, thread->work)->useful);
	work_at(use, thread->work)->useful -= time;
	work->useful += time;
	code->line = code->line ? code->line : function->line;
	if (!task->parallel_depth && thread->is_first) {
		time = MIN(time, time_use_code(use, thread->code)->serial);
		time_use_code(use, thread->code)->serial -= time;
		code->serial += time;
	}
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
	if (role == ROLE_LOCK)
		set_activity(thread, ACTIVITY_LOCK, event->value == LOCK_ACQUIRING);
	else if (role == ROLE_DEVICE_CALL)
		set_activity(thread, ACTIVITY_ACCELERATOR, event->value);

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
	case TYPE_PTHREAD_FUNCTION:
		thread->is_pthread = true;
		break;
	case TYPE_CUT_SHORT:
		thread->cut_short = event->value ? MAX(event->time, 1) : thread->cut_short;
		break;
	default:
		if (untraced_report_has(event->type))
			take_untraced(use, thread, untraced_take(use->untraced, row, event));
	}
}

/* The details of frames, and the other values that last an instant, say nothing of a thread's time. */
static enum model_interest follow(G_GNUC_UNUSED void *use, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	struct type_traits traits = type_traits(type);
	if (traits.role == ROLE_MPI_CALL || role_is_region(traits.role) || is_parallel(type, traits.role))
		return FOLLOW_FRAMES;
	bool is_detail = traits.role == ROLE_LINE || traits.family == FAMILY_MPI || traits.nesting == NESTING_INSTANT;
	return is_detail && !untraced_report_has(type) ? FOLLOW_NOTHING : FOLLOW_EVENTS;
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
		if (!task->finalized && !task->was_paused && !first->cut_short &&
		    !trace_row_is_monitor(&trace->rows[first->row->index]) && last_record < use->finalize_begin &&
		    end == trace->duration)
			first->cut_short = MAX(last_record, 1);
	}
}

const struct time_use *time_use_attach(struct model *model, struct named_region *region)
{
	const struct trace *trace = model->trace;
	struct time_use *use = model_alloc(model, sizeof *use);
	*use = (struct time_use){.trace = trace,
	                         .region = region,
	                         .threads = model_alloc(model, trace->row_count * sizeof *use->threads),
	                         .tasks = model_alloc(model, trace->task_count * sizeof *use->tasks),
	                         .codes = MAP_WITH(&model->pool, struct code_time, MAX_CODES),
	                         .works = MAP_WITH(&model->pool, struct code_work, MAX_WORKS),
	                         .throttled = MAP_WITH(&model->pool, struct map_key, MAX_CODES),
	                         .untraced = untraced_reader_new(model),
	                         .waits = waits_attach(model)};
	/* A row's work outside every code has the row's own index. */
	map_add(&use->codes, 0, 0);
	for (uint32_t i = 0; i < trace->row_count; i++) {
		map_add(&use->works, i, 0);
		use->threads[i] = (struct thread_time){.row = &model->rows[i],
		                                       .now = trace_span(trace).from,
		                                       .activities = 1 << ACTIVITY_OTHER,
		                                       .is_first = !trace->rows[i].thread,
		                                       .task = trace->rows[i].task,
		                                       .work = i};
	}
	for (uint32_t i = 0; !region && i < trace->task_count; i++)
		use->tasks[i] =
			(struct task_time){.threads_inside = 1, .ticking = true, .started = trace_span(trace).from};

	if (region)
		region_attach(region, model, cross_region, use);
	use->id = model_add_visitor(model, (struct model_visitor){use, .needs_lines = true, .interest = follow,
	                                                          .enter = enter, .leave = leave, .event = take_event,
	                                                          .state = take_state, .finish = finish});
	return use;
}
