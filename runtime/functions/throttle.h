/* throttle.h: records a function's calls until it proves short and frequent on a row; its calls are then only counted.
 * Each thread decides for itself, so nothing here is shared. All functions need the acquired thread. */
#ifndef RUNTIME_FUNCTIONS_THROTTLE_H
#define RUNTIME_FUNCTIONS_THROTTLE_H

#include "runtime/core/record/thread.h"

enum {
	THROTTLE_WINDOW = 20000,   /* traced calls between two decisions */
	THROTTLE_PROBE_CALLS = 64, /* one untraced call in so many is timed, in case the function has grown */
};

/* One function on one row. */
struct function_stats {
	_Alignas(64) uint64_t since; /* the time up to which `ticks` is known; while throttled, a probe's start or 0 */
	uint64_t ticks;              /* within the function, in this window */
	_Atomic uint64_t untraced;
	uint64_t reported;
	uint32_t calls;         /* in this window; while throttled, it spaces the probes */
	uint32_t depth;         /* the row's depth at the outermost call in progress */
	uint32_t untraced_open; /* untraced calls in progress; all are newer than the traced ones */
	uint32_t next_listed;   /* links the functions that were ever throttled; ID 0 is the head */
	bool throttled, last_probe_was_long, is_listed;
};

/* A row's functions, by definition ID. */
struct function_table {
	struct function_stats *items;
	size_t count;
	struct function_table *next;
};

HOT_INLINE struct function_table *throttle_table(const struct thread *thread)
{
	return ROW_DATA(thread, ROW_DATA_FUNCTIONS, struct function_table);
}

/* The slow halves of the functions below. The first returns NULL if there is no memory. */
struct function_stats *throttle_grow(const struct thread *thread, uint32_t id);
void throttle_judge(const struct thread *thread, struct function_stats *stats);
void throttle_announce(struct thread *thread, uint32_t id);
void throttle_end_probe(struct function_stats *stats);
bool throttle_leave_through(struct thread *thread, uint32_t id, uint64_t ticks);

/* For jumps: writes the untraced calls in progress, with their depths less `base`, and returns the number of words.
 * With NULL it only counts them. */
uint32_t throttle_save(const struct thread *thread, uint32_t base, uint32_t *words);

/* Makes the calls that throttle_save wrote the only untraced calls in progress. */
void throttle_restore(const struct thread *thread, uint32_t base, const uint32_t *words, uint32_t count);

HOT_INLINE struct function_stats *throttle_stats(const struct thread *thread, uint32_t id)
{
	const struct function_table *row = throttle_table(thread);
	return LIKELY(id < row->count) ? &row->items[id] : throttle_grow(thread, id);
}

HOT_INLINE void throttle_count(struct thread *thread, uint32_t id, struct function_stats *stats)
{
	if (LIKELY(!thread->paused && row_keeps_calls(thread))) {
		uint64_t before = atomic_load_explicit(&stats->untraced, memory_order_relaxed);
		atomic_store_explicit(&stats->untraced, before + 1, memory_order_relaxed);
		if (UNLIKELY(!before))
			throttle_announce(thread, id);
	}
	if (LIKELY(!stats->untraced_open++)) {
		stats->depth = thread->depth;
		stats->since = UNLIKELY(++stats->calls % THROTTLE_PROBE_CALLS == 0) ? clock_ticks() : 0;
	}
}

HOT_INLINE void throttle_enter(struct thread *thread, uint32_t id)
{
	struct function_stats *stats = throttle_stats(thread, id);
	if (stats && stats->throttled) {
		throttle_count(thread, id, stats);
		return;
	}
	uint32_t depth = thread->depth;
	uint64_t ticks = thread_enter(thread, id, clock_ticks());
	/* Unless the call is recursive. */
	if (LIKELY(stats && (stats->depth >= depth || thread->frames[stats->depth] != id))) {
		stats->depth = depth;
		stats->since = ticks;
	}
}

HOT_INLINE void throttle_exit(struct thread *thread, uint32_t id)
{
	struct function_stats *stats = throttle_stats(thread, id);
	if (stats && stats->untraced_open) {
		if (--stats->untraced_open)
			return;
		if (UNLIKELY(thread->depth > stats->depth))
			thread_unwind(thread, stats->depth, clock_ticks());
		if (UNLIKELY(stats->since))
			throttle_end_probe(stats);
		return;
	}
	uint64_t ticks = clock_ticks();
	if (LIKELY(thread->frames[(ptrdiff_t)thread->depth - 1] == id))
		thread_pop(thread, ticks);
	else if (!throttle_leave_through(thread, id, ticks))
		return;
	if (UNLIKELY(!stats || stats->throttled))
		return;
	stats->ticks += ticks - stats->since;
	stats->since = ticks;
	if (UNLIKELY(++stats->calls == THROTTLE_WINDOW))
		throttle_judge(thread, stats);
}

#endif
