#include "analyzer/analyses/efficiency/time_use.h"

#include "events/types.h"

/* Code beyond these limits counts as the code around it. */
enum { MAX_CODES = 1 << 16, MAX_WORKS = 1 << 20, MAX_DEPTH = 1 << 18, MAX_CROSSED = 64 };

struct time_use *time_use_new(const struct trace *trace, struct named_region *region)
{
	struct time_use *use = g_new(struct time_use, 1);
	*use = (struct time_use){.trace = trace,
	                         .region = region,
	                         .threads = g_new0(struct thread_time, trace->row_count),
	                         .tasks = g_new0(struct task_time, trace->task_count),
	                         .codes = MAP_OF(struct code_time, MAX_CODES),
	                         .works = MAP_OF(struct code_work, MAX_WORKS),
	                         .throttled = MAP_OF(struct map_key, MAX_CODES),
	                         .waits = waits_new(trace)};
	map_add(&use->codes, 0, 0);
	for (uint32_t i = 0; i < trace->row_count; i++) {
		map_add(&use->works, i, 0);
		use->threads[i] = (struct thread_time){.now = trace_span(trace).from,
		                                       .activities = 1 << ACTIVITY_OTHER,
		                                       .frames = g_new(struct code_frame, 1),
		                                       .depth = 1,
		                                       .capacity = 1,
		                                       .task = trace->rows[i].task};
		use->threads[i].frames[0] = (struct code_frame){.work = i};
	}
	for (uint32_t i = 0; !region && i < trace->task_count; i++)
		use->tasks[i] = (struct task_time){.inside = 1, .ticking = true, .entered = trace_span(trace).from};
	if (region)
		region_reset(region);
	return use;
}

void time_use_free(struct time_use *use)
{
	for (uint32_t i = 0; i < use->trace->row_count; i++)
		g_free(use->threads[i].frames);
	g_free(use->threads);
	g_free(use->tasks);
	map_clear(&use->codes);
	map_clear(&use->works);
	map_clear(&use->throttled);
	waits_free(use->waits);
	g_free(use);
}

static inline uint64_t task_clock(const struct task_time *task, uint64_t time)
{
	return task->elapsed + (task->ticking ? time - task->entered : 0);
}

static inline void add_useful(struct time_use *use, uint32_t row, uint64_t time)
{
	struct thread_time *thread = &use->threads[row];
	struct task_time *task = &use->tasks[thread->task];
	const struct code_frame *top = &thread->frames[thread->depth - 1];
	thread->useful += time;
	((struct code_work *)use->works.items)[top->work].useful += time;
	if (!task->parallel_depth && !use->trace->rows[row].thread) {
		time_use_code(use, top->code)->serial += time;
		task->serial += time;
		task->serial_since_join += time;
	}
}

static inline void advance(struct time_use *use, uint32_t row, uint64_t time)
{
	struct thread_time *thread = &use->threads[row];
	uint64_t since = thread->now;
	if (time <= since)
		return;
	const struct task_time *task = &use->tasks[thread->task];
	thread->now = time;
	thread->was_running = task->ticking && thread->track.state == STATE_RUNNING && thread->track.end >= time;
	if (!task->ticking)
		return;

	enum thread_activity activity = (enum thread_activity)__builtin_ctz(thread->activities);
	thread->times[activity] += time - since;
	if (G_UNLIKELY(thread->in_bursts) && activity == ACTIVITY_MPI)
		thread->gap_calls += time - since;
	else if (G_UNLIKELY(thread->in_bursts) && (thread->track.state == STATE_IDLE || thread->track.end <= since))
		thread->gaps += time - since;
	if (thread->track.end <= since)
		return;
	uint64_t in_state = MIN(thread->track.end, time) - since;
	thread->last_active = task_clock(task, since + in_state);
	if (thread->track.state == STATE_RUNNING)
		add_useful(use, row, in_state);
	else if (thread->track.state == STATE_IO && activity == ACTIVITY_OTHER)
		thread->io += in_state;
}

static void advance_task(struct time_use *use, uint32_t index, uint64_t time)
{
	const struct trace_task *task = &use->trace->tasks[index];
	for (uint32_t row = task->first_row; row < task->first_row + task->rows; row++)
		advance(use, row, time);
}

/* Starts or stops the task's clock, after a change to `inside` or `paused`. */
static void update_clock(struct time_use *use, uint32_t index, uint64_t time)
{
	struct task_time *task = &use->tasks[index];
	if (task->ticking == (task->inside && !task->paused))
		return;
	advance_task(use, index, time);
	task->elapsed = task_clock(task, time);
	task->entered = time;
	task->ticking = !task->ticking;
}

static inline void take_state(struct time_use *use, const struct trace_record *record)
{
	struct thread_time *thread = &use->threads[record->row];
	struct task_time *task = &use->tasks[thread->task];
	state_track_begin(&thread->track, record);
	if (G_UNLIKELY(task->paused != (record->state == STATE_DISABLED)) && !use->trace->rows[record->row].thread) {
		task->paused = !task->paused;
		task->was_paused = true;
		update_clock(use, thread->task, record->time);
	}
}

static void fork_team(struct time_use *use, uint32_t index, uint64_t time)
{
	const struct trace_task *rows = &use->trace->tasks[index];
	advance_task(use, index, time);
	for (struct thread_time *thread = &use->threads[rows->first_row];
	     thread < &use->threads[rows->first_row + rows->rows]; thread++) {
		thread->useful_at_fork = thread->useful;
		thread->mpi_at_fork = thread->times[ACTIVITY_MPI];
		thread->lock_at_fork = thread->times[ACTIVITY_LOCK];
	}
	use->tasks[index].forked = task_clock(&use->tasks[index], time);
	use->tasks[index].parallel_code = 0;
}

/* The team's time is work, MPI, the gaps to the thread that worked longest, and a rest: locks or the runtime's overhead. */
static void join_team(struct time_use *use, uint32_t index, uint64_t time)
{
	const struct trace_task *rows = &use->trace->tasks[index];
	struct task_time *task = &use->tasks[index];
	uint64_t team = 0, busy = 0, longest = 0, locked = 0, length = task_clock(task, time) - task->forked;
	uint32_t slowest = rows->first_row;

	advance_task(use, index, time);
	for (uint32_t row = rows->first_row; row < rows->first_row + rows->rows; row++) {
		const struct thread_time *thread = &use->threads[row];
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

/* A first thread is in a parallel region while it is in either of the types that say so. */
static void take_parallel(struct time_use *use, const struct trace_record *event)
{
	struct thread_time *thread = &use->threads[event->row];
	struct task_time *task = &use->tasks[thread->task];
	thread->in_openmp = task->has_openmp = true;
	if (use->trace->rows[event->row].thread)
		return;
	if (event->value && !task->parallel_depth)
		fork_team(use, thread->task, event->time);
	else if (!event->value && task->parallel_depth == 1)
		join_team(use, thread->task, event->time);
	task->parallel_depth = event->value ? task->parallel_depth + 1 : MAX(task->parallel_depth, 1) - 1;
}

/* Sets the top frame. OpenMP regions of one function may share its label, so their lines tell them apart. */
static void name_top(struct time_use *use, uint32_t row, int64_t value, int64_t line)
{
	struct thread_time *thread = &use->threads[row];
	struct code_frame *top = &thread->frames[thread->depth - 1];
	struct code_time *code = map_get(&use->codes, top->type | (uint64_t)line << 32, (uint64_t)value);
	struct code_work *work = code ? map_get(&use->works, row, (uint64_t)(code - time_use_code(use, 0))) : NULL;
	if (!work)
		return;
	code->line = line ? line : code->line;
	top->code = (uint32_t)work->key.minor;
	top->work = (uint32_t)(work - (struct code_work *)use->works.items);

	struct task_time *task = &use->tasks[thread->task];
	if (top->type == TYPE_OMP_FUNCTION && task->parallel_depth <= 2 && !use->trace->rows[row].thread)
		task->parallel_code = top->code;
}

static void take_code(struct time_use *use, const struct trace_record *event)
{
	struct thread_time *thread = &use->threads[event->row];
	if (event->value && thread->depth < MAX_DEPTH) {
		if (thread->depth == thread->capacity)
			thread->frames = g_renew(struct code_frame, thread->frames, thread->capacity *= 2);
		thread->frames[thread->depth] = thread->frames[thread->depth - 1];
		thread->frames[thread->depth++].type = event->type;
		name_top(use, event->row, event->value, 0);
	}
	for (uint32_t level = thread->depth - 1; !event->value && level && thread->depth - level < MAX_CROSSED;
	     level--) {
		if (thread->frames[level].type == event->type) {
			for (thread->depth--; level < thread->depth; level++)
				thread->frames[level] = thread->frames[level + 1];
			break;
		}
	}
}

static void take_line(struct time_use *use, const struct trace_record *event)
{
	const struct thread_time *thread = &use->threads[event->row];
	const struct code_frame *top = &thread->frames[thread->depth - 1];
	struct code_time *code = time_use_code(use, top->code);
	if (!event->value || type_row(top->type)->line_type != event->type || code->key.major != top->type)
		return;
	if (top->type == TYPE_USER_FUNCTION)
		code->line = event->value;
	else
		name_top(use, event->row, (int64_t)code->key.minor, event->value);
}

static inline void set_activity(struct thread_time *thread, enum thread_activity activity, bool holds)
{
	thread->activities = (thread->activities & ~(1U << activity)) | (unsigned)holds << activity;
}

static inline void take_mpi(struct time_use *use, const struct trace_record *event)
{
	struct thread_time *thread = &use->threads[event->row];
	struct task_time *task = &use->tasks[thread->task];

	if (thread->activities & 1 << ACTIVITY_MPI &&
	    waits_leave(use->waits, event->row, event->time, task->ticking) == MPI_VALUE_INIT)
		use->init_end = event->time;
	set_activity(thread, ACTIVITY_MPI, event->value);
	if (!event->value)
		return;

	use->has_mpi = true;
	waits_enter(use->waits, event, thread->frames[thread->depth - 1].code, thread->useful);
	if (event->value == MPI_VALUE_FINALIZE) {
		task->finalized = MAX(task_clock(task, event->time), 1);
		use->finalize_begin = event->time;
	}
}

/* The time in MPI includes that of the calls which a burst trace shows, such as MPI_Init. */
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

/* A task's first thread is never without work, so what it does not spend waiting between bursts is useful. */
static void add_short_computations(struct time_use *use, const struct trace_task *task)
{
	struct thread_time *first = &use->threads[task->first_row];
	first->gap_useful = first->gaps - MIN(first->gaps, first->gap_waits);
	for (struct thread_time *thread = first; thread < first + task->rows; thread++)
		thread->useful += thread->gap_useful;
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
	/* The first reading in a window also covers time before it. */
	uint64_t start = use->trace->window.from;
	bool began_earlier = (start || use->trace->excerpt) && counters->previous_reading <= start;
	if (!counted || !increase || began_earlier)
		return;
	counted->sum += increase;
	counted->time += counters->to - MAX(counters->from, counted->until);
	counted->until = counters->to;
}

static void take_other_event(struct time_use *use, const struct trace_record *event)
{
	struct thread_time *thread = &use->threads[event->row];
	uint64_t amount = (uint64_t)MAX(event->value, 0);
	switch (event->type) {
	case TYPE_OMP_PARALLEL:
		take_parallel(use, event);
		break;
	case TYPE_OMP_FUNCTION:
		take_parallel(use, event);
		take_code(use, event);
		break;
	case TYPE_OMP_TASK:
		thread->in_openmp = true;
		take_code(use, event);
		break;
	case TYPE_USER_FUNCTION:
		take_code(use, event);
		break;
	case TYPE_USER_FUNCTION_LINE:
	case TYPE_OMP_FUNCTION_LINE:
	case TYPE_OMP_TASK_LINE:
		take_line(use, event);
		break;
	case TYPE_OMP_NAMED_LOCK:
	case TYPE_OMP_UNNAMED_LOCK:
	case TYPE_OMP_ORDERED:
		set_activity(thread, ACTIVITY_LOCK, event->value == LOCK_ACQUIRING);
		break;
	case TYPE_FLUSH:
		set_activity(thread, ACTIVITY_FLUSH, event->value);
		break;
	case TYPE_MPI_COMMUNICATOR:
	case TYPE_CALLER_LINE:
		waits_describe(use->waits, event);
		break;
	case TYPE_GAP_MPI_TIME:
	case TYPE_GAP_USEFUL_TIME:
	case TYPE_GAP_SYNC_TIME:
	case TYPE_GAP_OVERHEAD_TIME:
		if (amount && use->tasks[thread->task].inside)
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
	case TYPE_THROTTLED_FUNCTION:
		map_get(&use->throttled, 0, (uint64_t)event->value);
		break;
	default:
		if (type_role(event->type) == ROLE_DEVICE_CALL)
			set_activity(thread, ACTIVITY_ACCELERATOR, event->value);
		else if (type_role(event->type) == ROLE_COUNTER || event->type == TYPE_COUNTER_SET)
			take_reading(use, thread, event, amount);
	}
}

void time_use_add(void *context, const struct trace_record *records, size_t count)
{
	struct time_use *use = context;
	for (const struct trace_record *record = records; record < records + count; record++) {
		struct thread_time *thread = &use->threads[record->row];
		advance(use, record->row, record->time);
		thread->has_records = true;
		thread->last_record = record->time;

		if (record->kind == RECORD_STATE) {
			if (record->end > record->time)
				take_state(use, record);
		} else if (record->kind == RECORD_MESSAGE) {
			waits_add_message(use->waits, record);
		} else if (type_is_mpi_call(record->type)) {
			take_mpi(use, record);
		} else {
			int step = use->region ? region_step(use->region, record) : 0;
			if (step) {
				use->tasks[thread->task].inside += (uint32_t)step;
				update_clock(use, thread->task, record->time);
			}
			take_other_event(use, record);
		}
	}
}

void time_use_end(struct time_use *use)
{
	uint64_t end = trace_span(use->trace).to;
	for (uint32_t i = 0; i < use->trace->task_count; i++) {
		struct task_time *task = &use->tasks[i];
		add_short_computations(use, &use->trace->tasks[i]);
		advance_task(use, i, end);
		if (task->parallel_depth)
			join_team(use, i, end);
		task->elapsed = task_clock(task, end);
		task->ticking = false;
		use->runtime = MAX(use->runtime, task->elapsed);

		/* Extrae has no mark for a rank that stops early: it just never reaches MPI_Finalize, as the others do. */
		struct thread_time *first = &use->threads[use->trace->tasks[i].first_row];
		if (!task->finalized && !task->was_paused && !first->cut_short &&
		    !trace_row_is_monitor(&use->trace->rows[use->trace->tasks[i].first_row]) &&
		    first->last_record < use->finalize_begin && end == use->trace->duration)
			first->cut_short = MAX(first->last_record, 1);
	}
}
