/* merging.h: what becomes of the spool once recording has ended. With a transport, all its ranks make the same calls. */
#ifndef RUNTIME_CORE_PROCESS_MERGING_H
#define RUNTIME_CORE_PROCESS_MERGING_H

#include <stdbool.h>

#include "base/transport.h"

/* At the start, while malloc can be called: finds the program that merges at exit, and any file system in LD_PRELOAD. */
void merging_prepare(void);

struct job_end {
	struct transport *transport;
	const char *why_alone; /* why there is no transport */
	bool is_at_exit;       /* or at exec: the program's heap and threads cannot be trusted, so a child merges */
	bool last_merges;      /* at exit, with no transport: the rank that ends last merges for all */
	bool cannot_wait;      /* threads would run on destroyed objects during a merge */
};

/* Writes the trace or the profile and removes the spool, or says why not and how to finish. */
void merging_finish(struct job_end end);

/* If this rank has taken over the job's merge, for another merging_finish at its exit: the other ranks' files. */
extern const char *const *merging_deferred;

#endif
