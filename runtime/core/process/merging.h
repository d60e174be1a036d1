/* merging.h: what becomes of the spool once recording has ended. With a transport, all its ranks make the same calls. */
#ifndef RUNTIME_CORE_PROCESS_MERGING_H
#define RUNTIME_CORE_PROCESS_MERGING_H

#include <stdbool.h>

#include "base/transport.h"

/* At the start, while malloc can be called: finds the program that merges at exit, and any file system in LD_PRELOAD. */
void merging_prepare(void);

/* At exit or exec, where the program's heap and threads cannot be trusted: the calls below will merge in a child. */
void merging_distrust_program(void);

/* Writes the trace and removes the spool, or says why not. */
void merging_run(struct transport *transport);

/* In MPI_Finalize. If any rank cannot wait there for a merge, returns true, and one such rank takes the job's files for
 * a call of merging_run at its exit; merging_is_deferred is then true on that rank. */
bool merging_defer(struct transport *transport, bool cannot_wait);
bool merging_is_deferred(void);

/* Writes the profile of the ranks that are in profile mode, if there are any. */
void merging_combine_profiles(struct transport *transport);

/* Keeps the spool, and tells the user why and how to merge it. */
void merging_skip(const char *why);

#endif
