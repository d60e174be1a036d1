/* uncertain.h: marks sends and receives whose outcome is unknown, so that the merge pairs no later ones in their place.
 *
 * A receive is recorded when it completes. If the process dies before that, a later receive that did complete would be
 * paired with its message. So a receive is marked as uncertain when a later one overtakes it, and the mark is cleared
 * when its outcome is recorded. Receives that complete in order cost no record. A send is uncertain once it is
 * cancelled. */
#ifndef RUNTIME_MPI_MESSAGES_UNCERTAIN_H
#define RUNTIME_MPI_MESSAGES_UNCERTAIN_H

#include "runtime/mpi/common/communicator.h"
#include "spool/format.h"

/* A peer outside the world becomes a rank that no message has. */
static inline uint32_t uncertain_peer(const struct mpi_communicator *communicator, int peer)
{
	return peer == MPI_ANY_SOURCE ? SPOOL_ANY : (uint32_t)communicator_world_rank(communicator, peer) & INT32_MAX;
}

static inline uint32_t uncertain_tag(int tag)
{
	return tag == MPI_ANY_TAG ? SPOOL_ANY : (uint32_t)tag;
}

/* The thread must not be acquired. */
void uncertain_record(struct spool_uncertain mark);

#endif
