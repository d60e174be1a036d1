#include "analyzer/analyses/usage.h"

#include "events/types.h"

/* Code beyond these limits counts as the code around it. */
enum { MAX_CODES = 1 << 16, MAX_WORKS = 1 << 20, MAX_DEPTH = 1 << 18, MAX_CROSSED = 64 };

struct usage *usage_new(const struct trace *trace, struct region *region)
{
	struct usage *usage = g_new(struct usage, 1);
	*usage = (struct usage){.trace = trace,
	                        .region = region,
	                        .threads = g_new0(struct thread_usage, trace->row_count),
	                        .tasks = g_new0(struct task_usage, trace->task_count),
	                        .codes = MAP_OF(struct code, MAX_CODES),
	                        .works = MAP_OF(struct work, MAX_WORKS),
	                        .throttled = MAP_OF(struct map_key, MAX_CODES),
	                        .waits = waits_new(trace)};
	map_add(&usage->codes, 0, 0);
	for (uint32_t i = 0; i < trace->row_count; i++) {
		map_add(&usage->works, i, 0);
		usage->threads[i] = (struct thread_usage){.now = trace_span(trace).from,
		                                          .activities = 1 << ACTIVITY_OTHER,
		                                          .frames = g_new(struct code_frame, 1),
		                                          .depth = 1,
		                                          .capacity = 1,
		                                          .task = trace->rows[i].task};
		usage->threads[i].frames[0] = (struct code_frame){.work = i};
	}
	for (uint32_t i = 0; !region && i < trace->task_count; i++)
		usage->tasks[i] = (struct task_usage){.inside = 1, .ticking = true, .entered = trace_span(trace).from};
	if (region)
		region_reset(region);
	return usage;
}

void usage_free(struct usage *usage)
{
	for (uint32_t i = 0; i < usage->trace->row_count; i++)
		g_free(usage->threads[i].frames);
	g_free(usage->threads);
	g_free(usage->tasks);
	map_clear(&usage->codes);
	map_clear(&usage->works);
	map_clear(&usage->throttled);
	waits_free(usage->waits);
	g_free(usage);
}

static inline uint64_t task_clock(const struct task_usage *task, uint64_t time)
{
	return task->elapsed + (task->ticking ? time - task->entered : 0);
}

static inline void add_useful(struct usage *usage, uint32_t row, uint64_t time)
{
	struct thread_usage *thread = &usage->threads[row];
	struct task_usage *task = &usage->tasks[thread->task];
	const struct code_frame *top = &thread->frames[thread->depth - 1];
	thread->useful += time;
	((struct work *)usage->works.items)[top->work].useful += time;
	if (!task->parallel_depth && !usage->trace->rows[row].thread) {
		usage_code(usage, top->code)->serial += time;
		task->serial += time;
		task->serial_since_join += time;
	}
}

static inline void advance(struct usage *usage, uint32_t row, uint64_t time)
{
	struct thread_usage *thread = &usage->threads[row];
	uint64_t since = thread->now;
	if (time <= since)
		return;
	const struct task_usage *task = &usage->tasks[thread->task];
	thread->now = time;
	thread->was_running = task->ticking && thread->track.state == STATE_RUNNING && thread->track.end >= time;
	if (!task->ticking)
		return;

	enum activity activity = (enum activity)__builtin_ctz(thread->activities);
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
		add_useful(usage, row, in_state);
	else if (thread->track.state == STATE_IO && activity == ACTIVITY_OTHER)
		thread->io += in_state;
}

static void advance_task(struct usage *usage, uint32_t index, uint64_t time)
{
	const struct task *task = &usage->trace->tasks[index];
	for (uint32_t row = task->first_row; row < task->first_row + task->rows; row++)
		advance(usage, row, time);
}

/* Starts or stops the task's clock, after a change to `inside` or `paused`. */
static void update_clock(struct usage *usage, uint32_t index, uint64_t time)
{
	struct task_usage *task = &usage->tasks[index];
	if (task->ticking == (task->inside && !task->paused))
		return;
	advance_task(usage, index, time);
	task->elapsed = task_clock(task, time);
	task->entered = time;
	task->ticking = !task->ticking;
}

static inline void take_state(struct usage *usage, const struct record *record)
{
	struct thread_usage *thread = &usage->threads[record->row];
	struct task_usage *task = &usage->tasks[thread->task];
	state_track_begin(&thread->track, record);
	if (G_UNLIKELY(task->paused != (record->state == STATE_DISABLED)) && !usage->trace->rows[record->row].thread) {
		task->paused = !task->paused;
		task->was_paused = true;
		update_clock(usage, thread->task, record->time);
	}
}

static void fork_team(struct usage *usage, uint32_t index, uint64_t time)
{
	const struct task *rows = &usage->trace->tasks[index];
	advance_task(usage, index, time);
	for (struct thread_usage *thread = &usage->threads[rows->first_row];
	     thread < &usage->threads[rows->first_row + rows->rows]; thread++) {
		thread->useful_at_fork = thread->useful;
		thread->mpi_at_fork = thread->times[ACTIVITY_MPI];
		thread->lock_at_fork = thread->times[ACTIVITY_LOCK];
	}
	usage->tasks[index].forked = task_clock(&usage->tasks[index], time);
	usage->tasks[index].parallel_code = 0;
}

/* The team's time is work, MPI, the gaps to the thread that worked longest, and a rest: locks or the runtime's overhead. */
static void join_team(struct usage *usage, uint32_t index, uint64_t time)
{
	const struct task *rows = &usage->trace->tasks[index];
	struct task_usage *task = &usage->tasks[index];
	uint64_t team = 0, busy = 0, longest = 0, locked = 0, length = task_clock(task, time) - task->forked;
	uint32_t slowest = rows->first_row;

	advance_task(usage, index, time);
	for (uint32_t row = rows->first_row; row < rows->first_row + rows->rows; row++) {
		const struct thread_usage *thread = &usage->threads[row];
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

	struct code *code = usage_code(usage, task->parallel_code);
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
static void take_parallel(struct usage *usage, const struct record *event)
{
	struct thread_usage *thread = &usage->threads[event->row];
	struct task_usage *task = &usage->tasks[thread->task];
	thread->in_openmp = task->has_openmp = true;
	if (usage->trace->rows[event->row].thread)
		return;
	if (event->value && !task->parallel_depth)
		fork_team(usage, thread->task, event->time);
	else if (!event->value && task->parallel_depth == 1)
		join_team(usage, thread->task, event->time);
	task->parallel_depth = event->value ? task->parallel_depth + 1 : MAX(task->parallel_depth, 1) - 1;
}

/* Sets the top frame. OpenMP regions of one function may share its label, so their lines tell them apart. */
static void name_top(struct usage *usage, uint32_t row, int64_t value, int64_t line)
{
	struct thread_usage *thread = &usage->threads[row];
	struct code_frame *top = &thread->frames[thread->depth - 1];
	struct code *code = map_get(&usage->codes, top->type | (uint64_t)line << 32, (uint64_t)value);
	struct work *work = code ? map_get(&usage->works, row, (uint64_t)(code - usage_code(usage, 0))) : NULL;
	if (!work)
		return;
	code->line = line ? line : code->line;
	top->code = (uint32_t)work->key.minor;
	top->work = (uint32_t)(work - (struct work *)usage->works.items);

	struct task_usage *task = &usage->tasks[thread->task];
	if (top->type == TYPE_OMP_FUNCTION && task->parallel_depth <= 2 && !usage->trace->rows[row].thread)
		task->parallel_code = top->code;
}

static void take_code(struct usage *usage, const struct record *event)
{
	struct thread_usage *thread = &usage->threads[event->row];
	if (event->value && thread->depth < MAX_DEPTH) {
		if (thread->depth == thread->capacity)
			thread->frames = g_renew(struct code_frame, thread->frames, thread->capacity *= 2);
		thread->frames[thread->depth] = thread->frames[thread->depth - 1];
		thread->frames[thread->depth++].type = event->type;
		name_top(usage, event->row, event->value, 0);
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

static void take_line(struct usage *usage, const struct record *event)
{
	const struct thread_usage *thread = &usage->threads[event->row];
	const struct code_frame *top = &thread->frames[thread->depth - 1];
	struct code *code = usage_code(usage, top->code);
	if (!event->value || type_row(top->type)->line_type != event->type || code->key.major != top->type)
		return;
	if (top->type == TYPE_USER_FUNCTION)
		code->line = event->value;
	else
		name_top(usage, event->row, (int64_t)code->key.minor, event->value);
}

static inline void set_activity(struct thread_usage *thread, enum activity activity, bool holds)
{
	thread->activities = (thread->activities & ~(1U << activity)) | (unsigned)holds << activity;
}

static inline void take_mpi(struct usage *usage, const struct record *event)
{
	struct thread_usage *thread = &usage->threads[event->row];
	struct task_usage *task = &usage->tasks[thread->task];

	if (thread->activities & 1 << ACTIVITY_MPI &&
	    waits_leave(usage->waits, event->row, event->time, task->ticking) == MPI_VALUE_INIT)
		usage->init_end = event->time;
	set_activity(thread, ACTIVITY_MPI, event->value);
	if (!event->value)
		return;

	usage->has_mpi = true;
	waits_enter(usage->waits, event, thread->frames[thread->depth - 1].code, thread->useful);
	if (event->value == MPI_VALUE_FINALIZE) {
		task->finalized = MAX(task_clock(task, event->time), 1);
		usage->finalize_begin = event->time;
	}
}

/* The time in MPI includes that of the calls which a burst trace shows, such as MPI_Init. */
static void take_gap_time(struct usage *usage, struct thread_usage *thread, uint32_t type, uint64_t time)
{
	if (type == TYPE_GAP_MPI_TIME) {
		time -= MIN(time, thread->gap_calls);
		thread->gap_calls = 0;
		thread->times[ACTIVITY_MPI] += time;
		usage->has_mpi = true;
	}
	*(type == TYPE_GAP_USEFUL_TIME ? &thread->gap_useful : &thread->gap_waits) += time;
}

/* A task's first thread is never without work, so what it does not spend waiting between bursts is useful. */
static void add_short_computations(struct usage *usage, const struct task *task)
{
	struct thread_usage *first = &usage->threads[task->first_row];
	first->gap_useful = first->gaps - MIN(first->gaps, first->gap_waits);
	for (struct thread_usage *thread = first; thread < first + task->rows; thread++)
		thread->useful += thread->gap_useful;
}

/* A reading covers the time since the thread last read any counter or changed its set. */
static void take_reading(const struct usage *usage, struct thread_usage *thread, const struct record *event,
                         uint64_t increase)
{
	struct thread_counters *counters = &thread->counters;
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

	struct counted *counted = event->type == TYPE_INSTRUCTIONS ? &counters->instructions
	                          : event->type == TYPE_CYCLES     ? &counters->cycles
	                                                           : NULL;
	/* The first reading in a window also covers time before it. */
	uint64_t start = usage->trace->window.from;
	bool began_earlier = (start || usage->trace->excerpt) && counters->previous_reading <= start;
	if (!counted || !increase || began_earlier)
		return;
	counted->sum += increase;
	counted->time += counters->to - MAX(counters->from, counted->until);
	counted->until = counters->to;
}

static void take_other_event(struct usage *usage, const struct record *event)
{
	struct thread_usage *thread = &usage->threads[event->row];
	uint64_t amount = (uint64_t)MAX(event->value, 0);
	switch (event->type) {
	case TYPE_OMP_PARALLEL:
		take_parallel(usage, event);
		break;
	case TYPE_OMP_FUNCTION:
		take_parallel(usage, event);
		take_code(usage, event);
		break;
	case TYPE_OMP_TASK:
		thread->in_openmp = true;
		take_code(usage, event);
		break;
	case TYPE_USER_FUNCTION:
		take_code(usage, event);
		break;
	case TYPE_USER_FUNCTION_LINE:
	case TYPE_OMP_FUNCTION_LINE:
	case TYPE_OMP_TASK_LINE:
		take_line(usage, event);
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
		waits_describe(usage->waits, event);
		break;
	case TYPE_GAP_MPI_TIME:
	case TYPE_GAP_USEFUL_TIME:
	case TYPE_GAP_SYNC_TIME:
	case TYPE_GAP_OVERHEAD_TIME:
		if (amount && usage->tasks[thread->task].inside)
			take_gap_time(usage, thread, event->type, amount);
		break;
	case TYPE_TRACING_MODE:
		usage->has_bursts |= thread->in_bursts = event->value == TRACING_BURSTS;
		break;
	case TYPE_PTHREAD_FUNCTION:
		thread->is_pthread = true;
		break;
	case TYPE_CUT_SHORT:
		thread->cut_short = event->value ? MAX(event->time, 1) : thread->cut_short;
		break;
	case TYPE_THROTTLED_FUNCTION:
		map_get(&usage->throttled, 0, (uint64_t)event->value);
		break;
	default:
		if (type_role(event->type) == ROLE_DEVICE_CALL)
			set_activity(thread, ACTIVITY_ACCELERATOR, event->value);
		else if (type_role(event->type) == ROLE_COUNTER || event->type == TYPE_COUNTER_SET)
			take_reading(usage, thread, event, amount);
	}
}

void usage_add(void *context, const struct record *records, size_t count)
{
	struct usage *usage = context;
	for (const struct record *record = records; record < records + count; record++) {
		struct thread_usage *thread = &usage->threads[record->row];
		advance(usage, record->row, record->time);
		thread->has_records = true;
		thread->last_record = record->time;

		if (record->kind == RECORD_STATE) {
			if (record->end > record->time)
				take_state(usage, record);
		} else if (record->kind == RECORD_MESSAGE) {
			waits_add_message(usage->waits, record);
		} else if (type_is_mpi_call(record->type)) {
			take_mpi(usage, record);
		} else {
			int step = usage->region ? region_step(usage->region, record) : 0;
			if (step) {
				usage->tasks[thread->task].inside += (uint32_t)step;
				update_clock(usage, thread->task, record->time);
			}
			take_other_event(usage, record);
		}
	}
}

void usage_end(struct usage *usage)
{
	uint64_t end = trace_span(usage->trace).to;
	for (uint32_t i = 0; i < usage->trace->task_count; i++) {
		struct task_usage *task = &usage->tasks[i];
		add_short_computations(usage, &usage->trace->tasks[i]);
		advance_task(usage, i, end);
		if (task->parallel_depth)
			join_team(usage, i, end);
		task->elapsed = task_clock(task, end);
		task->ticking = false;
		usage->runtime = MAX(usage->runtime, task->elapsed);

		/* Extrae has no mark for a rank that stops early: it just never reaches MPI_Finalize, as the others do. */
		struct thread_usage *first = &usage->threads[usage->trace->tasks[i].first_row];
		if (!task->finalized && !task->was_paused && !first->cut_short &&
		    !row_is_monitor(&usage->trace->rows[usage->trace->tasks[i].first_row]) &&
		    first->last_record < usage->finalize_begin && end == usage->trace->duration)
			first->cut_short = MAX(first->last_record, 1);
	}
}
