/* membership.h: joins the job's other ranks in MPI_Init, and leaves the job in MPI_Finalize. */
#ifndef RUNTIME_MPI_JOB_MEMBERSHIP_H
#define RUNTIME_MPI_JOB_MEMBERSHIP_H

#include "runtime/mpi/common/world.h"

/* Learns of a world that was started behind our back, by a program that defines MPI_Init itself. */
bool membership_discover(void);

HOT_INLINE bool membership_is_known(void)
{
	return LIKELY(atomic_load_explicit(&world.known, memory_order_acquire)) || membership_discover();
}

/* For a send or receive that is not recorded: counts it if that is because the trace was written in MPI_Finalize. */
void membership_miss_message(void);

#endif
