/* exit.h: the end of a process that has not finished its job. */
#ifndef RUNTIME_CORE_PROCESS_EXIT_H
#define RUNTIME_CORE_PROCESS_EXIT_H

#include "runtime/core/api.h"

/* Ends recording and merges or leaves the spool, as exit does, in a process that is about to call exec. */
void exit_before_exec(void) CORE_API(exit_before_exec);

#endif
