/* exit.h: the end of a process that has not finished its job. */
#ifndef RUNTIME_CORE_PROCESS_EXIT_H
#define RUNTIME_CORE_PROCESS_EXIT_H

#include "runtime/core/api.h"

/* Ends recording and merges or leaves the spool, as exit does, in a process that is about to call exec. */
void exit_before_exec(void) CORE_API(exit_before_exec);

/* Ends recording and removes the spool, in a process that turns out to be a launcher. */
void exit_discard(void) CORE_API(exit_discard);

/* Threads that call exit at once share its handlers, and the first to find none left ends the process. This adds
 * handlers for them to meet. Call it before the C library adds the one that runs destructors, so that they come last. */
void exit_guard(void);

#endif
