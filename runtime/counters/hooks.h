/* hooks.h: what other sources may ask of TRACECC_COUNTERS. Without that setting, these do nothing. */
#ifndef RUNTIME_COUNTERS_HOOKS_H
#define RUNTIME_COUNTERS_HOOKS_H

#include "runtime/core/process/plugins.h"
#include "runtime/core/record/thread.h"

struct counter_hooks {
	void (*read)(struct thread *thread, int step);
	uint64_t (*keep)(uint64_t ticks);
	void (*hold)(void);
};

/* The library's function of this name describes a counter for perf_event_open. It returns NULL, or why it failed. */
#define COUNTER_DESCRIBER "tracecc_counter_describe"
struct perf_event_attr;
typedef const char *counter_describer(const char *name, struct perf_event_attr *attributes, size_t size);

/* The rest need the caller's thread acquired. */

/* Adds the counts to the last timed event, such as a thread_mark. Then goes on to the next set for a `step` of 1, and
 * to the previous for -1. */
static inline void counters_read(struct thread *thread, int step)
{
	if (counter_hooks)
		counter_hooks->read(thread, step);
}

/* Takes a reading for a frame that may later turn out to have opened or closed now, at `ticks`. The last two are kept.
 * Returns the time after the reading, for which it holds too. */
static inline uint64_t counters_keep(uint64_t ticks)
{
	return UNLIKELY(counter_hooks) ? counter_hooks->keep(ticks) : ticks;
}

/* Keeps the last of those readings beyond the two, until the next such call. */
static inline void counters_hold(void)
{
	if (UNLIKELY(counter_hooks))
		counter_hooks->hold();
}

#endif
