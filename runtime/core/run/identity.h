/* identity.h: who this process is, and its place in the job. Once threads record, changes need the lock. */
#ifndef RUNTIME_CORE_RUN_IDENTITY_H
#define RUNTIME_CORE_RUN_IDENTITY_H

#include <limits.h>
#include <stdbool.h>

#include "runtime/core/api.h"
#include "spool/format.h"

extern struct process_identity {
	struct spool_process id; /* as the spool stores it; until MPI_Init the rank is the launcher's */
	uint64_t own_run;        /* the ID of a run that this process leads */
	uint32_t node_ranks;     /* the job's ranks on this node; 0 if unknown */
	char host[HOST_NAME_MAX + 1], program[NAME_MAX + 1];
	bool has_joined;   /* MPI_Init was called, or MPI_Session_init, or job_number */
	bool has_left_mpi; /* it joined without MPI, or used only sessions and has closed them all */
	bool is_follower;  /* another rank, the first of those that are traced, speaks for the job */
	bool is_child;     /* it records for the trace of an ancestor (process/family/children.h) */
} this_process CORE_API(this_process);

/* Finds the host, the program's name, and the rank that the launcher gave. */
void identity_read(void);

/* Starts a run at this instant: once the clock is chosen, and again in a forked child, which keeps its rank. */
void identity_start_run(struct spool_instant start);

/* 1 without a launcher or MPI. */
static inline uint32_t identity_ranks(void)
{
	return this_process.id.ranks ? this_process.id.ranks : 1;
}

#endif
