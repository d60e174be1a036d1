/* mpi_transport.h: a merge's transport over MPI. It uses only PMPI_ calls and nothing of the core. */
#ifndef PARAVER_WRITER_WORKERS_MPI_TRANSPORT_H
#define PARAVER_WRITER_WORKERS_MPI_TRANSPORT_H

#include <mpi.h>

#include "base/transport.h"

struct mpi_transport {
	struct transport transport;
	MPI_Comm comm; /* nothing else may use it */
};

/* Fills in the transport, once `comm` is set. */
void mpi_transport_open(struct mpi_transport *mpi);

/* MPI's own waits spin, which starves the ranks that still work when there are more ranks than cores. */
void mpi_wait_politely(MPI_Request *request);

#endif
