/* traced_ranks.h: finds out which ranks of the world are traced, and sends nothing to a rank that is not. */
#ifndef RUNTIME_MPI_JOB_TRACED_RANKS_H
#define RUNTIME_MPI_JOB_TRACED_RANKS_H

#include <mpi.h>

/* These go around each start of the library: MPI_Init, or a session's. */
void traced_ranks_announce(void);
void traced_ranks_started(void);

/* Call after MPI_Init, before the program can communicate. Makes a communicator of the traced ranks and returns NULL,
 * or returns why this rank must record alone. All ranks that would share the communicator decide alike. */
const char *traced_ranks_connect(MPI_Comm *traced);

#endif
