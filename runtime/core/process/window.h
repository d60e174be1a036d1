/* window.h: pauses that TRACECC_WINDOW and TRACECC_RANKS ask for. */
#ifndef RUNTIME_CORE_PROCESS_WINDOW_H
#define RUNTIME_CORE_PROCESS_WINDOW_H

#include "runtime/core/record/thread.h"

/* Once, before main. */
void window_start(void);

/* Call it when the process learns its rank, or when the program chooses other ranks. NULL keeps the choice. */
void window_choose_ranks(const struct ranges *ranks) CORE_API(window_choose_ranks);

/* The program's own pause. Resuming opens a window that waits for it. */
void window_pause(bool paused);

/* The core's hooks (observer.h) for a window that counts a region's iterations. */
void window_before_entry(struct thread *thread, uint32_t id);
void window_after_exit(struct thread *thread);

#endif
