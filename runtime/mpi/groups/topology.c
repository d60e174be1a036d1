#include "runtime/mpi/groups/topology.h"

#include <stdlib.h>

struct topology topology_of(const struct mpi_communicator *communicator, MPI_Comm handle)
{
	struct topology topology = {0};
	int weighted;
	PMPI_Topo_test(handle, &topology.kind);
	if (topology.kind == MPI_CART) {
		PMPI_Cartdim_get(handle, &topology.sources);
		topology.destinations = topology.sources *= 2;
	} else if (topology.kind == MPI_GRAPH) {
		PMPI_Graph_neighbors_count(handle, communicator->rank, &topology.sources);
		topology.destinations = topology.sources;
	} else if (topology.kind == MPI_DIST_GRAPH) {
		PMPI_Dist_graph_neighbors_count(handle, &topology.sources, &topology.destinations, &weighted);
	}
	return topology;
}

const struct rank_group *topology_sources(struct mpi_communicator *communicator, MPI_Comm handle)
{
	struct rank_group *sources = &communicator->lists[LIST_SOURCES];
	if (sources->ranks)
		return sources;
	struct topology topology = topology_of(communicator, handle);
	size_t in = (size_t)topology.sources, out = (size_t)topology.destinations;
	/* A distributed graph also gives its destinations and both lists of weights. */
	int *ranks = calloc(2 * (in + out) + 1, sizeof *ranks);
	if (!ranks) {
		world_out_of_memory();
		return sources;
	}
	for (int i = 0; topology.kind == MPI_CART && i < topology.sources; i += 2)
		PMPI_Cart_shift(handle, i / 2, 1, &ranks[i], &ranks[i + 1]);
	if (topology.kind == MPI_GRAPH)
		PMPI_Graph_neighbors(handle, communicator->rank, topology.sources, ranks);
	else if (topology.kind == MPI_DIST_GRAPH)
		PMPI_Dist_graph_neighbors(handle, topology.sources, ranks, ranks + in, topology.destinations,
		                          ranks + 2 * in, ranks + 2 * in + out);
	for (size_t i = 0; i < in; i++)
		ranks[i] = communicator_world_rank(communicator, ranks[i]);
	*sources = (struct rank_group){ranks, topology.sources};
	return sources;
}
