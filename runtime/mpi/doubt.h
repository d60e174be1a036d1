/* doubt.h: tells the merge of the ends that may or may not stand for a message, so that it pairs none behind them.
 *
 * A receive is recorded when it completes. Should the process die before that, a later receive that did complete would
 * be paired with its message. So a receive is put in doubt when a later one overtakes it, and the doubt is settled when
 * its outcome is recorded. Receives that complete in order cost no record. A send is in doubt once it is cancelled. */
#ifndef RUNTIME_MPI_DOUBT_H
#define RUNTIME_MPI_DOUBT_H

#include "runtime/mpi/request.h"

/* A peer outside the world becomes a rank that no message has. */
static inline uint32_t doubt_peer(const struct communicator *communicator, int peer)
{
	return peer == MPI_ANY_SOURCE ? SPOOL_ANY : (uint32_t)communicator_world_rank(communicator, peer) & INT32_MAX;
}

static inline uint32_t doubt_tag(int tag)
{
	return tag == MPI_ANY_TAG ? SPOOL_ANY : (uint32_t)tag;
}

/* The thread must not be acquired. */
void doubt_record(struct spool_doubt doubt);

/* The head of a ring: the active receives that are not in doubt, oldest first. */
extern struct request doubt_awaited;

HOT_INLINE void doubt_await(struct request *receive)
{
	world_lock();
	receive->later = &doubt_awaited;
	receive->earlier = doubt_awaited.earlier;
	receive->earlier->later = doubt_awaited.earlier = receive;
	world_unlock();
}

/* Under the lock. */
HOT_INLINE void doubt_unlink(struct request *receive)
{
	receive->earlier->later = receive->later;
	receive->later->earlier = receive->earlier;
	receive->later = NULL;
}

void doubt_overtake(uint64_t order);

/* Comes before a receive is recorded. From then on, no other thread changes its `in_doubt`. Returns whether it
 * overtakes another. */
HOT_INLINE bool doubt_end_waiting(struct request *receive, bool shown)
{
	world_lock();
	if (receive->later)
		doubt_unlink(receive);
	bool overtakes = doubt_awaited.later->order < receive->order;
	world_unlock();
	if (UNLIKELY(overtakes) && shown)
		doubt_overtake(receive->order);
	return overtakes;
}

/* The latest receive that overtook another in burst mode. */
extern _Atomic uint64_t doubt_last_merged_order;

/* Amends the end of a receive that overtakes, is in doubt or precedes that one, so that a switch of modes cannot give it
 * or its neighbours the wrong partners. */
void doubt_keep_place(const struct request *receive, bool overtakes, struct message_end *end);

/* Raises or settles the doubt about a receive. The thread must not be acquired. */
void doubt_set(struct request *receive, bool in_doubt);

struct last_send {
	struct map_entry entry;
	uint64_t channel, order;
	int peer, tag; /* a world rank */
	bool in_doubt;
};

/* What each handle last sent. Libraries reuse their handles, which bounds the table. */
extern struct map doubt_last_sends;

void doubt_cancel_send(uint64_t handle);
bool doubt_send_is_cancelled(uint64_t handle);

enum send_outcome { SEND_UNKNOWN, SEND_HAPPENED, SEND_CANCELLED };

/* The handle is gone, so an outcome that is unknown stays so. */
void doubt_end_send(uint64_t handle, enum send_outcome outcome);

HOT_INLINE void doubt_follow_send(uint64_t handle, const struct request *send)
{
	/* A handle that is given out while it is in use stands for sends that were complete at once. */
	if (UNLIKELY(atomic_load_explicit(&request_cancel_was_called, memory_order_relaxed)))
		doubt_end_send(handle, SEND_HAPPENED);
	world_lock();
	struct last_send *last = map_get(&doubt_last_sends, handle);
	if (UNLIKELY(!last) && (last = calloc(1, sizeof *last)))
		map_put(&doubt_last_sends, handle, &last->entry);
	if (LIKELY(last)) {
		last->channel = send->channel;
		last->order = send->order;
		last->peer = communicator_world_rank(send->communicator, send->peer);
		last->tag = send->tag;
	}
	world_unlock();
	if (UNLIKELY(!last))
		world_out_of_memory();
}

#endif
