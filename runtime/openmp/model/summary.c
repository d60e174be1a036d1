#include "runtime/openmp/model/summary.h"

#include "base/array.h"
#include "runtime/core/process/process.h"
#include "runtime/core/system/pages.h"
#include "runtime/openmp/model/untied.h"

enum {
	/* A construct is hot if one thread's tasks create this many of its tasks within this much of its CPU time. */
	HOT_TASKS = 25000,
	HOT_NS = 125000000,
	COUNTED_SITES = 16,
	WINDOW_NS = 500000,    /* between two summaries */
	OUTLIER_NS = 100000,   /* what a timed stretch lasts beyond this counts only once */
	MOST_DISTURBED = 8,    /* summaries in a row that other events leave no room for */
	SHORT_WAIT_PART = 100, /* of the window */
	LEVEL_BITS = 20,
};

/* The states that are estimated. */
enum stretch_kind { STRETCH_CREATION, STRETCH_WAIT, STRETCH_KINDS };

struct task_summary {
	ARRAY(struct summary_level) levels; /* the first is unused */
	int64_t first_identifier;
	bool has_dependences; /* so a task's own child may have been waited for */

	/* Thieves write these. The time is that of the last theft that went deeper. */
	_Atomic int64_t robbed;
	_Atomic uint64_t robbed_ticks;

	/* The newest wait's frame: its time, and the cursor after it if it may be taken back. */
	uint64_t wait_ticks;
	const uint64_t *after_wait;

	uint64_t owed[STRETCH_KINDS];
	uint64_t window, outlier, reading; /* ticks; the last is the cost of one reading of the clock */

	/* The row's cursor and the time after its last known event. While the cursor stays, events may go back to then. */
	const uint64_t *mark;
	uint64_t mark_ticks;
	uint32_t disturbed;

	struct {
		uint32_t body, count;
		uint64_t since_ns;
	} sites[COUNTED_SITES];
};

THREAD_LOCAL struct summary_state summary;
_Atomic uint32_t summary_hot[SUMMARY_SITES];
static struct task_summary *by_row[PARAVER_MAX_ROWS]; /* kept for the next thread on the row */
static THREAD_LOCAL struct task_summary *own;
static THREAD_LOCAL bool has_given_up;

static uint64_t cost_of_reading(void)
{
	enum { READINGS = 64, TRIES = 4 };
	uint64_t least = UINT64_MAX;
	for (int try = 0; try < TRIES; try++) {
		uint64_t start = clock_ticks(), end = start;
		for (int i = 0; i < READINGS; i++)
			end = clock_ticks();
		least = end - start < least ? end - start : least;
	}
	return least / READINGS;
}

static struct task_summary *find_own(const struct thread *thread)
{
	if (LIKELY(own))
		return own;
	if (!by_row[thread->row] && (by_row[thread->row] = pages_resize(NULL, sizeof *own)))
		*by_row[thread->row] = (struct task_summary){.first_identifier = -((int64_t)thread->row << LEVEL_BITS),
		                                             .window = clock_ticks_in(WINDOW_NS),
		                                             .outlier = clock_ticks_in(OUTLIER_NS),
		                                             .reading = cost_of_reading()};
	if ((own = by_row[thread->row]))
		summary.robbed = &own->robbed;
	return own;
}

static bool is_within_task(const struct thread *thread)
{
	enum { MOST_SEARCHED = 3 };
	for (uint32_t depth = thread->depth; depth && thread->depth - depth < MOST_SEARCHED; depth--)
		if (definition_of(thread->frames[depth - 1])->type == TYPE_OMP_TASK)
			return true;
	return false;
}

static uint32_t next_random(void)
{
	static THREAD_LOCAL uint32_t state;
	state = state * 1664525 + 1013904223;
	return state >> 16;
}

void summary_count_some(struct thread *thread, uint32_t body)
{
	enum { STEP = 50 }; /* looking at every creation would slow down those that are never summarised */
	/* Of creations that take turns, none must always be the one that is looked at. */
	summary.uncounted = STEP - 1 + next_random() % 2;
	if (untied_current || !is_within_task(thread) || !find_own(thread))
		return;
	__typeof__(*own->sites) *site = &own->sites[body % COUNTED_SITES];
	if (site->body == body && ++site->count < HOT_TASKS / STEP)
		return;
	struct timespec used = {0};
	SYSTEM_CALL(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &used);
	uint64_t now = (uint64_t)used.tv_sec * CLOCK_SECOND + (uint64_t)used.tv_nsec;
	if (site->body == body && now - site->since_ns < HOT_NS && process_settings()->throttle && !thread->paused &&
	    atomic_exchange(&summary_hot[body % SUMMARY_SITES], body) != body)
		definition_note("summarised: tiny tasks that tasks create are part of the task around them, and their "
		                "time in the OpenMP library is estimated; TRACECC_THROTTLE=0 shows all");
	*site = (__typeof__(*site)){body, 0, now};
}

static void set_mark(const struct thread *thread, uint64_t ticks)
{
	own->mark = row_cursor(thread);
	own->mark_ticks = ticks;
}

static void write_stretch(struct thread *thread, enum openmp_construct construct, uint64_t start, uint64_t length)
{
	if (!length)
		return;
	uint32_t id = openmp_construct_id(construct);
	thread_enter(thread, id, start);
	thread_leave(thread, id, start + length);
}

/* Writes as much of the estimated time as fits between the row's last event and `ticks`. The thread must be running. */
static void write_summary(struct thread *thread, uint64_t ticks)
{
	bool is_undisturbed = own->mark == row_cursor(thread) && ticks > own->mark_ticks;
	uint64_t room = is_undisturbed ? ticks - own->mark_ticks : 0;
	uint64_t creation = own->owed[STRETCH_CREATION], wait = own->owed[STRETCH_WAIT], total = creation + wait;
	if (total > room) {
		creation = (uint64_t)((unsigned __int128)creation * room / total);
		wait = room - creation;
	}
	write_stretch(thread, OPENMP_QUIET_FORK, ticks - wait - creation, creation);
	write_stretch(thread, OPENMP_WAIT, ticks - wait, wait);
	own->owed[STRETCH_CREATION] -= creation;
	own->owed[STRETCH_WAIT] -= wait < own->owed[STRETCH_WAIT] ? wait : own->owed[STRETCH_WAIT];
	if (summary.folded) {
		ticks = thread_mark(thread, 0, ticks);
		thread_value(thread, TYPE_OMP_SUMMARISED_TASKS, (int64_t)summary.folded);
	}
	summary.folded = 0;
	set_mark(thread, ticks);
}

int64_t summary_begin_timed_stretch(void)
{
	summary.countdown = 1 + next_random() % (2 * SUMMARY_WEIGHT - 1);
	uint64_t ticks = clock_ticks();
	struct thread *thread = ticks - own->mark_ticks > own->window ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (thread) {
		/* Tasks that have events of their own leave no room for summaries, and gain little from them. */
		own->disturbed = own->mark == row_cursor(thread) || thread->paused ? 0 : own->disturbed + 1;
		if ((has_given_up |= own->disturbed == MOST_DISTURBED))
			summary.last = NULL;
		write_summary(thread, ticks);
		thread_release(thread);
		ticks = clock_ticks();
	}
	summary.stretch_start = ticks;
	return summary.top->identifier;
}

static void end_stretch(const struct summary_level *level)
{
	if (!summary.stretch_start)
		return;
	uint64_t length = clock_ticks() - summary.stretch_start;
	length = length > own->reading ? length - own->reading : 0;
	own->owed[level->phase == SUMMARY_CREATES ? STRETCH_CREATION : STRETCH_WAIT] +=
		length + (SUMMARY_WEIGHT - 1) * (length < own->outlier ? length : own->outlier);
	summary.stretch_start = 0;
}

/* Only a frame that is one plain word can be taken back. */
static void open_wait(struct thread *thread, struct summary_level *level, uint64_t ticks)
{
	if (!level->wait)
		level->wait = openmp_construct_at(thread, OPENMP_TASKWAIT, level->wait_address);
	const uint64_t *before = row_cursor(thread);
	level->wait_depth = thread->depth;
	level->waits_in_frame = true;
	own->wait_ticks = thread_enter(thread, level->wait, ticks);
	bool is_one_word = row_cursor(thread) == before + 1 && thread->limit;
	own->after_wait = is_one_word && !own->has_dependences ? before + 1 : NULL;
}

int64_t summary_wait_in_frame(void)
{
	summary_begin_stretch(summary.top);
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (thread) {
		open_wait(thread, summary.top, clock_ticks());
		thread_release(thread);
	}
	return summary.top->identifier;
}

/* A wait has no frame if the thief told of its theft only after the wait had begun, which was at about that time. */
static void open_missed_wait(struct thread *thread, struct summary_level *level)
{
	if (level->waits_in_frame)
		return;
	uint64_t ticks = clock_ticks(), theft = level->identifier >= own->robbed ? own->robbed_ticks : ticks;
	open_wait(thread, level, theft < own->mark_ticks ? own->mark_ticks : theft < ticks ? theft : ticks);
}

void summary_keep_wait(struct thread *thread)
{
	open_missed_wait(thread, summary.top);
	own->after_wait = NULL;
	summary_expect_long_wait();
}

/* Returns false if the frame must stay. */
static bool take_back_wait(struct summary_level *level)
{
	struct thread *thread = thread_acquire_unsettled();
	bool is_newest = thread && row_cursor(thread) == own->after_wait;
	if (is_newest) {
		thread->depth--;
		row_commit(thread, row_cursor(thread) - 1);
		level->waits_in_frame = false;
	}
	thread_release(thread);
	return is_newest;
}

bool summary_takes_dependence(void)
{
	if (summary_phase() != SUMMARY_CREATES && summary_phase() != SUMMARY_WAITS)
		return false;
	own->after_wait = NULL;
	return own->has_dependences = true;
}

/* The frame of a wait that turned out short is not worth keeping. */
static void end_wait(struct summary_level *level)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	open_missed_wait(thread, level);
	thread_release(thread);
	uint64_t ticks = clock_ticks(), length = ticks - own->wait_ticks;
	if (length < own->window / SHORT_WAIT_PART && take_back_wait(level)) {
		own->owed[STRETCH_WAIT] += length;
	} else if ((thread = thread_acquire_for(RECORD_OPENMP))) {
		set_mark(thread, thread_unwind(thread, level->wait_depth, ticks));
		thread_release(thread);
	}
	summary.stretch_start = 0;
	own->after_wait = NULL;
	/* A taskwait with dependences need not be for all the children. */
	if (!own->has_dependences)
		atomic_store_explicit(&own->robbed, level->identifier + 1, memory_order_relaxed);
}

void summary_resume_slowly(int64_t point)
{
	if (UNLIKELY(!summary.top || point < summary.top->identifier || point >= own->first_identifier))
		return;
	struct summary_level *level = summary.top -= point - summary.top->identifier;
	if (level->phase == SUMMARY_WAITS && summary_may_wait_long(level))
		end_wait(level);
	end_stretch(level);
	level->waits_in_frame = false;
	level->phase = SUMMARY_RUNS;
}

static bool has_room(void)
{
	size_t top = summary.top ? (size_t)(summary.top - own->levels.items) : 0, old = own->levels.capacity;
	if (top + 2 >= 1 << LEVEL_BITS || !ARRAY_RESERVE(&pages_allocator, own->levels, top + 2) || !own->levels.items)
		return false;
	for (size_t i = old; i < own->levels.capacity; i++)
		own->levels.items[i].identifier = own->first_identifier - (int64_t)i;
	if (summary.top)
		summary.top = own->levels.items + top;
	size_t usable = own->levels.capacity < 1 << LEVEL_BITS ? own->levels.capacity : 1 << LEVEL_BITS;
	summary.last = has_given_up ? NULL : own->levels.items + usable - 1;
	return true;
}

/* A library may report a task's creation as an instant, and then run the task at once. */
static bool is_running(void)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return false;
	enum state state = definition_of(openmp_construct_newest(thread))->state;
	thread_release(thread);
	return state == STATE_RUNNING;
}

/* The time is stored first, for whoever sees the level. */
static void tell_creator(int64_t identifier)
{
	uint64_t row = -(uint64_t)identifier >> LEVEL_BITS;
	struct task_summary *creator = row < PARAVER_MAX_ROWS ? by_row[row] : NULL;
	for (int64_t robbed = creator ? creator->robbed : identifier; identifier < robbed;) {
		creator->robbed_ticks = clock_ticks();
		if (atomic_compare_exchange_weak(&creator->robbed, &robbed, identifier))
			break;
	}
}

static bool may_fold(int64_t identifier)
{
	if (summary_phase() == SUMMARY_OFF || summary.top->identifier != identifier || has_given_up)
		return false;
	return (summary.top->phase != SUMMARY_RUNS || is_running()) && has_room() &&
	       (!summary.top->waits_in_frame || take_back_wait(summary.top));
}

bool summary_begin(int64_t identifier, bool continues)
{
	if (!may_fold(identifier)) {
		tell_creator(identifier);
		return false;
	}
	end_stretch(summary.top);
	summary.folded += !continues;
	summary_fold(summary.top);
	if (continues)
		summary_expect_long_wait();
	return true;
}

void summary_add_shown(struct thread *thread, uint32_t body, bool continues, uint64_t ticks)
{
	if (!find_own(thread) || !has_room() || !own->levels.items)
		return;
	summary.stretch_start = 0;
	summary.countdown += !summary.countdown;
	own->after_wait = NULL;
	struct summary_level *level = summary.top = summary.top ? summary.top + 1 : own->levels.items + 1;
	level->depth = thread->depth;
	level->phase = summary_covers(body) && !has_given_up ? SUMMARY_RUNS : SUMMARY_OFF;
	level->is_folded = level->waits_in_frame = false;
	set_mark(thread, ticks);
	if (continues)
		summary_expect_long_wait();
}

void summary_settle(struct thread *thread, uint64_t ticks)
{
	if (summary.top->phase == SUMMARY_RUNS || summary.folded)
		write_summary(thread, ticks);
}

void summary_drop_levels(const struct thread *thread)
{
	struct summary_level *level = summary.top;
	while (level > own->levels.items && level->depth > thread->depth)
		level--;
	if (level != summary.top)
		set_mark(thread, clock_ticks());
	summary.top = level > own->levels.items ? level : NULL;
	summary_expect_long_wait(); /* for the tasks of a taskloop or a target construct */
}
