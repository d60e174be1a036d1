/* transport.h: a merge's transport over MPI. It uses only PMPI_ calls and nothing of the core. */
#ifndef RUNTIME_MPI_TRANSPORT_H
#define RUNTIME_MPI_TRANSPORT_H

#include <mpi.h>

#include "paraver-writer/transport.h"

struct mpi_transport {
	struct transport transport;
	MPI_Comm comm; /* a copy of the world, so that our traffic cannot meet the program's */
};

/* Every rank of the world calls both. */
void mpi_transport_open(struct mpi_transport *mpi);
void mpi_transport_close(struct mpi_transport *mpi);

#endif
