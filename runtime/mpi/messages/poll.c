#include "runtime/mpi/messages/poll.h"

#include <sys/resource.h>
#include <time.h>

#include "runtime/core/system/clock.h"
#include "runtime/counters/hooks.h"
#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/world.h"

enum {
	TIGHT_GAP_NS = 500,      /* a gap up to this long between two polls is not work */
	SHOWN_STREAK_NS = 20000, /* a shorter streak that finds nothing is not worth its records */
	/* An interrupt must not cut a long wait in two, so polling earns a small credit for longer gaps. */
	CREDIT_SHARE = 32,
	MAX_CREDIT_NS = 100000,
	/* Nor must preemption or a sleep, which show in the thread's CPU time. */
	USAGE_PERIOD_NS = 250000,
	SWITCH_COST_NS = 50000,
	SHORTEST_SLEEP_NS = 40000,
	UNCHECKED_GAPS = 16, /* after one in which the thread worked, since reading its CPU time takes system calls */
	SECOND_NS = 1000000000,
};

static struct poll_events {
	uint32_t count_type, time_type;
	struct lazy_definition wait;
} kinds[POLL_KINDS] = {
	[POLL_TEST] = {TYPE_MPI_TEST_MISSES, TYPE_MPI_TEST_TIME, {{.state = STATE_WAIT}, 0}},
	[POLL_IPROBE] = {TYPE_MPI_IPROBE_MISSES, TYPE_MPI_IPROBE_TIME, {{.state = STATE_PROBE}, 0}},
	[POLL_IMPROBE] = {TYPE_MPI_IMPROBE_MISSES, TYPE_MPI_IMPROBE_TIME, {{.state = STATE_PROBE}, 0}},
	[POLL_GET_STATUS] = {TYPE_MPI_GET_STATUS_MISSES, TYPE_MPI_GET_STATUS_TIME, {{.state = STATE_WAIT}, 0}},
};

static uint64_t ticks_per_second;
static uint64_t tight_gap, shown_streak, max_credit, usage_period, shortest_sleep;

struct cpu_usage {
	uint64_t ticks; /* 0: not measured */
	int64_t cpu_ns;
	long sleeps, disk_blocks;
};

static THREAD_LOCAL struct {
	uint64_t count, ticks;
} misses[POLL_KINDS];

/* How many of those counts, over all threads, are not reported yet. */
static _Atomic int open_counts;

/* Failed polls, one right after another. */
static THREAD_LOCAL struct poll_streak {
	const uint64_t *cursor; /* the row's cursor after the last poll; any other event moves it */
	uint64_t began, last, credit;
	struct cpu_usage usage;
	enum poll_kind kind;
	uint32_t depth; /* of the row, outside the wait's frame */
	bool shown;     /* the wait's frame is open, and closes at `last` unless another poll follows */
} streak;

static THREAD_LOCAL struct {
	bool slept;         /* in the last one that was checked */
	unsigned unchecked; /* how many more to pass over */
} gaps;

void poll_start(void)
{
	ticks_per_second = clock_ticks_in(SECOND_NS);
	tight_gap = clock_ticks_in(TIGHT_GAP_NS);
	shown_streak = clock_ticks_in(SHOWN_STREAK_NS);
	max_credit = clock_ticks_in(MAX_CREDIT_NS);
	usage_period = clock_ticks_in(USAGE_PERIOD_NS);
	shortest_sleep = clock_ticks_in(SHORTEST_SLEEP_NS);
}

static int64_t ns_of(uint64_t ticks)
{
	return (int64_t)(ticks / ticks_per_second * SECOND_NS +
	                 ticks % ticks_per_second * SECOND_NS / ticks_per_second);
}

enum poll_result poll_flag_is_set(const struct mpi_call *call)
{
	return argument_flag(call) ? POLL_FOUND : POLL_MISSED;
}

struct thread *poll_acquire(void)
{
	struct thread *thread = thread_acquire_unsettled();
	if (thread) {
		if (streak.shown && row_cursor(thread) == streak.cursor && thread_unwind_is_pending(thread))
			return thread;
		thread_release(thread);
	}
	if (streak.shown)
		streak = (struct poll_streak){0};
	return thread_acquire();
}

static struct cpu_usage usage_now(void)
{
	struct timespec cpu;
	struct rusage counts;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
	getrusage(RUSAGE_THREAD, &counts);
	return (struct cpu_usage){clock_ticks(), cpu.tv_sec * 1000000000LL + cpu.tv_nsec, counts.ru_nvcsw,
	                          counts.ru_inblock + counts.ru_oublock};
}

/* Whether the thread has only slept or been preempted since the last poll. */
static bool was_idle(uint64_t gap)
{
	if (!streak.usage.ticks)
		return false;
	struct cpu_usage now = usage_now();
	int64_t used = now.cpu_ns - streak.usage.cpu_ns, polled = ns_of(streak.last - streak.usage.ticks);
	gaps.slept = now.sleeps != streak.usage.sleeps;
	/* In a virtual machine, waking up may take much more than a switch. */
	bool is_idle =
		now.disk_blocks == streak.usage.disk_blocks &&
		(gaps.slept ? used - polled < ns_of(gap) / 2 : used < ns_of(gap) / 2 && used - polled < SWITCH_COST_NS);
	gaps.unchecked = is_idle || gaps.slept ? 0 : UNCHECKED_GAPS;
	streak.usage = now;
	return is_idle;
}

/* Whether the gap after a poll that starts a streak is worth checking for a sleep. */
static bool may_sleep_next(const struct thread *thread, uint64_t entry)
{
	bool slept = gaps.slept;
	gaps.slept = false;
	if (slept)
		return true;
	if (row_cursor(thread) != streak.cursor || entry < streak.last + shortest_sleep)
		return false;
	return !gaps.unchecked || !--gaps.unchecked;
}

/* Whether a poll that began at `entry` belongs to the streak. */
static bool continues(const struct thread *thread, uint64_t entry)
{
	if (row_cursor(thread) != streak.cursor)
		return false;
	uint64_t gap = entry > streak.last ? entry - streak.last : 0;
	if (LIKELY(gap <= tight_gap))
		return true;
	if (gap > streak.credit)
		return was_idle(gap);
	streak.credit -= gap;
	return true;
}

/* Shows the streak as a wait that lasts until `ticks`, or until a later call says otherwise. */
static void show_until(struct thread *thread, uint64_t ticks)
{
	if (!streak.shown) {
		streak.depth = thread->depth;
		thread_enter(thread, definition_lazy_id(&kinds[streak.kind].wait), streak.began);
		streak.shown = true;
	}
	thread_defer_unwind(thread, atomic_load_explicit(&thread->ticket, memory_order_relaxed), streak.depth, ticks);
}

static void count_miss(struct thread *thread, enum poll_kind kind, uint64_t entry, uint64_t exit)
{
	if (UNLIKELY(misses[kind].count++ == 0)) {
		atomic_fetch_add_explicit(&open_counts, 1, memory_order_relaxed);
		thread_mark(thread, 0, streak.shown ? entry : streak.began);
		thread_value(thread, kinds[kind].count_type, 0);
	}
	misses[kind].ticks += exit - entry;
}

static void extend(struct thread *thread, uint64_t entry, uint64_t exit)
{
	streak.credit += (exit - entry + CREDIT_SHARE / 2) / CREDIT_SHARE;
	if (streak.credit > max_credit)
		streak.credit = max_credit;
	streak.last = exit > streak.usage.ticks ? exit : streak.usage.ticks;
	if (UNLIKELY(streak.last - (streak.usage.ticks ? streak.usage.ticks : streak.began) > usage_period)) {
		streak.usage = usage_now();
		streak.last = streak.usage.ticks;
	}
	if (streak.last - streak.began > shown_streak)
		show_until(thread, streak.last = counters_keep(streak.last));
	streak.cursor = row_cursor(thread);
}

/* Closes the wait, if it is shown, at its last poll. Returns the thread, acquired anew. */
static struct thread *restart(struct thread *thread, enum poll_kind kind, uint64_t entry)
{
	streak = (struct poll_streak){.began = entry,
	                              .usage = may_sleep_next(thread, entry) ? usage_now() : (struct cpu_usage){0},
	                              .kind = kind};
	counters_hold();
	thread_release(thread);
	return thread_acquire();
}

static bool has_misses(void)
{
	for (enum poll_kind kind = POLL_TEST; kind < POLL_KINDS; kind++)
		if (misses[kind].count)
			return true;
	return false;
}

bool poll_end(const struct mpi_call *call, uint64_t ticks)
{
	enum poll_kind kind = call->behaviour->poll;
	enum poll_result result = call->error == MPI_SUCCESS ? call->behaviour->found(call) : POLL_FOUND;
	/* A loop that waits for something else may go on testing requests that are done. */
	bool found = result == POLL_FOUND || (result == POLL_IDLE && !has_misses());
	struct thread *thread = call->hidden ? NULL : poll_acquire();
	if (!thread)
		return false;
	bool continued = continues(thread, call->entry);
	if (found) {
		if (continued)
			show_until(thread, call->entry);
		streak = (struct poll_streak){0};
	} else {
		if (!continued && !(thread = restart(thread, kind, call->entry)))
			return false;
		if (result == POLL_MISSED)
			count_miss(thread, kind, call->entry, ticks);
		extend(thread, call->entry, ticks);
	}
	thread_release(thread);
	return found;
}

void poll_report(struct thread *thread, enum poll_kind kind)
{
	if (!misses[kind].count)
		return;
	thread_value(thread, kinds[kind].count_type, (int64_t)misses[kind].count);
	thread_value(thread, kinds[kind].time_type, ns_of(misses[kind].ticks));
	misses[kind].count = misses[kind].ticks = 0;
	atomic_fetch_sub_explicit(&open_counts, 1, memory_order_relaxed);
}

static void report_all(struct thread *thread)
{
	if (!has_misses())
		return;
	thread_mark(thread, 0, clock_ticks());
	for (enum poll_kind kind = POLL_TEST; kind < POLL_KINDS; kind++)
		poll_report(thread, kind);
}

void poll_finish(void)
{
	struct thread *thread = has_misses() ? thread_acquire() : NULL;
	if (thread) {
		report_all(thread);
		thread_release(thread);
	}
}

static void finish(void)
{
	poll_finish();
	if (open_counts > 0)
		world_note("The last failed polls of threads that outlived the recording are not counted");
}

OBSERVER(.thread_end = report_all, .finish = finish)
