/* communicator.h: the communicators of this process. Their members agree on a key without a word between them. */
#ifndef RUNTIME_MPI_COMMON_COMMUNICATOR_H
#define RUNTIME_MPI_COMMON_COMMUNICATOR_H

#include <mpi.h>
#include <stdint.h>

#include "runtime/mpi/common/handle_map.h"
#include "runtime/mpi/common/world.h"

struct mpi_communicator {
	struct handle_entry entry; /* by its handle */
	uint64_t key;              /* its own, under which its messages are matched */
	uint64_t shown_key;        /* the one that the trace lists, which comes round again */
	uint64_t children;         /* how many times its members have made communicators from it */
	uint64_t members;          /* a hash of who they are */
	unsigned generation;       /* how many ancestors it has, up to a limit */
	unsigned turn;             /* beyond that limit: which of the shown keys for these members it has */
	unsigned holders;
	int rank, size;
	int peers;         /* how many ranks can be addressed: those of the remote group, if it has one */
	uint32_t position; /* among the members that the trace lists */
	bool inter;
	bool in_world_order; /* then `world_ranks` is empty */
	int world_ranks[];   /* of the peers; negative for a process outside the world */
};

extern struct mpi_communicator communicator_world;

void communicator_start(void);

struct mpi_communicator *communicator_find(MPI_Comm handle);
void communicator_drop(struct mpi_communicator *communicator);

/* Keeps it, even if the program frees it, until it is released. NULL for MPI_COMM_NULL. */
HOT_INLINE struct mpi_communicator *communicator_hold(MPI_Comm handle)
{
	return handle == MPI_COMM_WORLD ? &communicator_world : communicator_find(handle);
}

HOT_INLINE void communicator_release(struct mpi_communicator *communicator)
{
	if (communicator && communicator != &communicator_world)
		communicator_drop(communicator);
}

/* Negative for MPI_PROC_NULL, a wildcard, or a process outside the world. */
HOT_INLINE int communicator_world_rank(const struct mpi_communicator *communicator, int peer)
{
	if (peer < 0 || peer >= communicator->peers)
		return -1;
	return communicator->in_world_order ? peer : communicator->world_ranks[peer];
}

/* Counts from 1 the things of one description, which tells them apart if all who share them make them in one order. */
uint64_t communicator_count(uint64_t description);

#endif
