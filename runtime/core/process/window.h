/* window.h: pauses that TRACECC_WINDOW and TRACECC_RANKS ask for. */
#ifndef RUNTIME_CORE_PROCESS_WINDOW_H
#define RUNTIME_CORE_PROCESS_WINDOW_H

#include "runtime/core/record/thread.h"

/* Once, before main. */
void window_start(void);

/* Once the process knows its rank, or the program chooses other ranks. NULL keeps the choice. */
void window_choose_ranks(const struct ranges *ranks) CORE_API(window_choose_ranks);

/* If a region's iterations decide, every thread takes the slow path and reports its frames, paused or not. */
static inline bool window_follows_region(const struct settings *settings)
{
	return settings->window.kind == WINDOW_REGION;
}
void window_before_entry(struct thread *thread, uint32_t id);
void window_after_exit(struct thread *thread);

#endif
