/* profile_job.h: what profile mode leaves on disk: the job's profile at the end, and until then, for a job that is
 * killed, one snapshot of each process's in the spool folder. */
#ifndef RUNTIME_CORE_MODES_PROFILE_JOB_H
#define RUNTIME_CORE_MODES_PROFILE_JOB_H

#include <stdbool.h>

#include "base/transport.h"

/* A helper (helper.h) that takes the snapshots. */
void profile_job_keep_snapshots(void);

/* After recording has ended: combines the ranks' profiles and writes them. With a transport, every rank calls it,
 * whatever its mode. If that fails, it leaves a last snapshot. */
void profile_job_finish(struct transport *transport);

/* In its place, when the ranks cannot meet. Returns the last snapshot's path, or NULL if there is none. */
const char *profile_job_leave(void);

#endif
