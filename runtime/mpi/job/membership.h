/* membership.h: joins the job's other ranks in MPI_Init, and leaves the job in MPI_Finalize. */
#ifndef RUNTIME_MPI_JOB_MEMBERSHIP_H
#define RUNTIME_MPI_JOB_MEMBERSHIP_H

#include "runtime/mpi/common/world.h"

/* Joins late if MPI was started unseen, as by a program that defines MPI_Init itself. Returns whether it was. */
bool membership_discover(void);

HOT_INLINE bool membership_is_known(void)
{
	return LIKELY(atomic_load_explicit(&world.known, memory_order_acquire)) || membership_discover();
}

/* Call for a send or receive that is not recorded. It is counted if MPI_Finalize has already written the trace. */
void membership_miss_message(void);

#endif
