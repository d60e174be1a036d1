/* communicator.h: the communicators of this process. All members compute the same key without communicating. */
#ifndef RUNTIME_MPI_COMMON_COMMUNICATOR_H
#define RUNTIME_MPI_COMMON_COMMUNICATOR_H

#include "runtime/mpi/common/call_state.h"
#include "runtime/mpi/common/handle_map.h"
#include "runtime/mpi/common/world.h"

/* Processes, as world ranks; negative for one outside the world. */
struct rank_group {
	int *ranks;
	int count;
};

/* The sources are a topology's neighbours, or those to whom a window is exposed. */
enum peer_list { LIST_SOURCES, LIST_TARGETS, PEER_LISTS };

/* Also the members of a window, a file or a persistent collective, which are its attachments. */
struct mpi_communicator {
	struct handle_entry entry; /* by its handle */
	uint64_t key;              /* unique; messages are matched under it */
	uint64_t shown_key;        /* the key that the trace lists; it may repeat */
	uint64_t children;         /* how many times communicators were made from it */
	uint64_t attachments;      /* likewise */
	uint64_t instance; /* of the last call that all members make. Its high half tells equal shown keys apart */
	struct rank_group lists[PEER_LISTS];
	uint64_t members;    /* a hash of the members' world ranks */
	unsigned generation; /* how many ancestors it has, up to a limit */
	unsigned turn;       /* which of the repeating shown keys it has */
	unsigned holders;
	int rank, size;
	int peers;          /* how many ranks can be addressed: those of the remote group, if it has one */
	uint32_t position;  /* among the members that the trace lists */
	uint32_t file_name; /* of an open file: its definition, or 0 */
	bool inter;
	bool in_world_order; /* then `world_ranks` is empty */
	int world_ranks[];   /* of the peers; negative for a process outside the world */
};

MODULE_LOCAL extern struct mpi_communicator communicator_world;

/* An open session's group of all processes, or 0. It stands in for MPI_COMM_WORLD's until MPI_Init. */
extern _Atomic MPI_Group communicator_everyone;

/* Folds a word into a key. Unlike base's hash_word, it keeps pairs of small numbers apart. It must not change: the
 * ranks of one job may be linked with different releases. */
static inline uint64_t communicator_hash(uint64_t hash, uint64_t word)
{
	hash = (hash + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
	hash = ((hash ^ hash >> 31) + word) * 0xbf58476d1ce4e5b9;
	hash = (hash ^ hash >> 32) * 0x94d049bb133111eb;
	return hash ^ hash >> 29;
}

struct mpi_communicator *communicator_find(MPI_Comm handle);
void communicator_drop(struct mpi_communicator *communicator);

/* Keeps the communicator until communicator_release, even if the program frees it. NULL for MPI_COMM_NULL. */
HOT_INLINE struct mpi_communicator *communicator_hold(MPI_Comm handle)
{
	return handle == MPI_COMM_WORLD ? &communicator_world : communicator_find(handle);
}

static inline void communicator_hold_for(struct mpi_call *call)
{
	if (UNLIKELY(!(call->communicator = communicator_hold(call->comm))))
		call->key = 0;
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

/* Replaces a list by the members of a group. Without memory, it ends the recording. */
void communicator_read_group(struct rank_group *list, MPI_Group group);

/* Counts a call that attaches something to `parent`, which may be NULL. Returns the new group, held, if it `exists`. */
struct mpi_communicator *communicator_attach(struct mpi_communicator *parent, bool exists);

/* These follow a call that makes a communicator: from `call->communicator` and among all its members, as a copy or not;
 * from it, among a group; or from none. */
void communicator_adopt_duplicate(struct mpi_call *call);
void communicator_adopt_derived(struct mpi_call *call);
void communicator_adopt_group(struct mpi_call *call);
void communicator_adopt_connected(struct mpi_call *call);

/* Follows a call that frees `call->comm`. */
void communicator_forget(struct mpi_call *call);

/* Returns how often this description has been counted, from 1. Ranks that make like objects in the same order get the
 * same numbers for them. */
uint64_t communicator_count(uint64_t description);

#endif
