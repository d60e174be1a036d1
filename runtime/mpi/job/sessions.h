/* sessions.h: MPI's sessions, through which a program may use MPI without MPI_Init and MPI_COMM_WORLD. */
#ifndef RUNTIME_MPI_JOB_SESSIONS_H
#define RUNTIME_MPI_JOB_SESSIONS_H

#include "runtime/mpi/common/call_state.h"

/* Follows an MPI_Session_init that succeeded. Returns the session's group of all processes, which is also kept as the
 * world's; MPI_GROUP_NULL if there is none. */
MPI_Group sessions_open(const struct mpi_call *call);

/* Precedes MPI_Session_finalize. Returns whether that is the last of the open sessions. */
bool sessions_close(const struct mpi_call *call);

#endif
