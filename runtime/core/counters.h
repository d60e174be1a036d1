/* counters.h: what other sources may ask of TRACECC_COUNTERS. Without that setting, these do nothing. */
#ifndef RUNTIME_CORE_COUNTERS_H
#define RUNTIME_CORE_COUNTERS_H

#include "runtime/core/thread.h"

/* Set by the module, when it is loaded. */
extern void (*counters_hook)(struct thread *thread, int step) CORE_API(counters_hook);

/* Both take the caller's acquired thread, and add values to its last timed event, such as a thread_mark. */

static inline void counters_read(struct thread *thread)
{
	if (counters_hook)
		counters_hook(thread, 0);
}

/* Reads the thread's set, then goes on to the next (`step` 1) or the previous (-1). */
static inline void counters_change_set(struct thread *thread, int step)
{
	if (counters_hook)
		counters_hook(thread, step);
}

#endif
