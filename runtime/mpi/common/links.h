/* links.h: adds to a call's details what it waits for. Call these only if the call is `linked`, unless they say otherwise. */
#ifndef RUNTIME_MPI_COMMON_LINKS_H
#define RUNTIME_MPI_COMMON_LINKS_H

#include "runtime/mpi/common/communicator.h"
#include "runtime/mpi/common/details.h"

/* What a reader of the thread's row knows by now. The counts are set anew in each block, in case one is lost. */
extern THREAD_LOCAL struct link_memory {
	uint64_t order, instance;
	struct spool_access access;
	uint64_t step;                         /* the last OP_ACCESS_STEP, or OP_ACCESS with a step */
	uint64_t instance_block, access_block; /* the block's position + 1 */
} link_memory;

/* Writes words at once, and not among the details. */
void link_write(const uint64_t *words, size_t count);

void link_set_order(struct mpi_call *call, uint64_t order);
void link_set_instance(struct mpi_call *call, uint64_t instance);

HOT_INLINE uint64_t link_block(const struct mpi_call *call)
{
	return atomic_load_explicit(&call->row->slot.position, memory_order_relaxed) + 1;
}

/* Makes `order` the row's, with the posting that gets the flags that this returns. */
HOT_INLINE uint32_t link_order(struct mpi_call *call, uint64_t order)
{
	uint64_t last = link_memory.order;
	link_memory.order = order;
	if (LIKELY(order == last + 2))
		return POST_NEXT_ORDER;
	if (order != last)
		link_set_order(call, order);
	return 0;
}

/* With no `communicator`, the posting names none. */
HOT_INLINE struct spool_posting link_posting(uint32_t flags, uint32_t number, uint64_t envelope, uint64_t bytes,
                                             const struct mpi_communicator *communicator, uint64_t channel)
{
	if (LIKELY(!communicator || channel == SPOOL_WORLD))
		return (struct spool_posting){spool_word(OP_POST, flags, number), envelope, bytes, 0, 0};
	return (struct spool_posting){spool_word(OP_POST_ON, flags, number), envelope, bytes, channel,
	                              communicator->shown_key};
}

HOT_INLINE void link_add_posting(struct mpi_call *call, struct spool_posting posting)
{
	uint64_t words[] = {posting.head, posting.envelope, posting.bytes, posting.channel, posting.communicator};
	if (spool_operation(posting.head) != OP_POST_ON)
		details_add(call, words, 3);
	else
		details_add(call, words, 5);
}

/* The hash that link_add_posting would leave. */
HOT_INLINE uint64_t link_hash_posting(uint64_t hash, struct spool_posting posting)
{
	uint64_t words[] = {posting.head, posting.envelope, posting.bytes, posting.channel, posting.communicator};
	return LIKELY(spool_operation(posting.head) != OP_POST_ON) ? details_hash(hash, words, 3)
	                                                           : details_hash(hash, words, 5);
}

/* `peer` is a rank in the communicator. */
HOT_INLINE void link_peer(struct mpi_call *call, const struct mpi_communicator *communicator, int peer)
{
	int rank = communicator_world_rank(communicator, peer);
	if (rank >= 0)
		details_add_word(call, OP_PEER, 0, (uint32_t)rank);
}

HOT_INLINE void link_peers(struct mpi_call *call, const struct rank_group *peers)
{
	for (int i = 0; i < peers->count; i++)
		if (peers->ranks[i] >= 0)
			details_add_word(call, OP_PEER, 0, (uint32_t)peers->ranks[i]);
}

HOT_INLINE void link_group(struct mpi_call *call, const struct mpi_communicator *group)
{
	details_add_communicator(call, TYPE_MPI_GROUP, group->shown_key);
}

/* Whether the row's reader has the group's last instance. */
HOT_INLINE bool link_knows_instance(const struct mpi_call *call, const struct mpi_communicator *group)
{
	return group->instance == link_memory.instance && link_block(call) == link_memory.instance_block;
}

/* Counts a call that all members make. Call it whether or not the call is linked, or the members would disagree. */
HOT_INLINE void link_instance(struct mpi_call *call, struct mpi_communicator *group)
{
	if (UNLIKELY(call->linked && !link_knows_instance(call, group)))
		link_set_instance(call, group->instance);
	group->instance++;
	if (UNLIKELY(!call->linked))
		return;
	link_memory.instance = group->instance;
	details_add_word(call, OP_NEXT_INSTANCE, 0, 0);
}

/* The same for a call that does not name its group otherwise. `group` may be NULL. */
HOT_INLINE void link_member(struct mpi_call *call, struct mpi_communicator *group)
{
	if (group && call->linked)
		link_group(call, group);
	if (group)
		link_instance(call, group);
}

/* The high bits of the word that leads from the row's last one-sided access towards this one. */
HOT_INLINE uint64_t link_step_to(struct spool_access access)
{
	return spool_word(0, (uint32_t)(access.displacement - link_memory.access.displacement),
	                  access.origin - link_memory.access.origin);
}

/* Whether the row's reader gets to the access by that step. */
HOT_INLINE bool link_step_reaches(const struct mpi_call *call, uint64_t step, struct spool_access access)
{
	struct spool_access reached = spool_access_after(link_memory.access, step);
	return reached.origin == access.origin && reached.displacement == access.displacement &&
	       link_block(call) == link_memory.access_block;
}

/* The place of a one-sided access. A step that repeats is part of the details. Any other would make them differ at each access, so it gets a word. */
HOT_INLINE void link_access(struct mpi_call *call, struct spool_access access)
{
	uint64_t step = link_step_to(access);
	bool repeats = step == link_memory.step || !step;
	if (UNLIKELY(!link_step_reaches(call, step, access))) {
		link_memory.access_block = link_block(call);
		link_write((uint64_t[]){spool_word(OP_ACCESS_BASE, 0, 0), access.origin, access.displacement}, 3);
		repeats = false;
	} else if (!repeats) {
		link_write(&(uint64_t){step | OP_ACCESS_STEP}, 1);
	}
	if (!repeats)
		call->key = 0;
	link_memory.access = access;
	link_memory.step = step;
	details_add(call, &(uint64_t){(repeats ? step : 0) | OP_ACCESS}, 1);
}

/* The message that a poll or a probe has found. */
void link_found(struct mpi_call *call, const struct mpi_communicator *communicator, const MPI_Status *status);

#endif
