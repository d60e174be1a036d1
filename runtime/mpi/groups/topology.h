/* topology.h: a process's neighbours in a communicator's topology. */
#ifndef RUNTIME_MPI_GROUPS_TOPOLOGY_H
#define RUNTIME_MPI_GROUPS_TOPOLOGY_H

#include "runtime/mpi/common/communicator.h"

struct topology {
	int kind, sources, destinations;
};

struct topology topology_of(const struct mpi_communicator *communicator, MPI_Comm handle);

/* Reads them on first use. Without memory, it ends the recording and returns none. */
const struct rank_group *topology_sources(struct mpi_communicator *communicator, MPI_Comm handle);

#endif
