/* request.h: the operations that are under way, and persistent requests.
 *
 * A receive, or a blocking send, is recorded when it completes. If the process dies before that, a later one that did
 * complete would get its partner. So it is marked as uncertain when a later one overtakes it, and the mark is cleared
 * when its outcome is recorded. Those that complete in order cost no mark. A non-blocking send is recorded when it
 * starts, and is uncertain once it is cancelled. */
#ifndef RUNTIME_MPI_MESSAGES_REQUEST_H
#define RUNTIME_MPI_MESSAGES_REQUEST_H

#include <stdlib.h>

#include "runtime/mpi/common/links.h"
#include "runtime/mpi/messages/message.h"
#include "runtime/mpi/messages/request_number.h"

struct mpi_request {
	struct handle_entry entry;
	struct mpi_communicator *communicator; /* held */
	uint64_t channel;                      /* the key under which its messages are matched */
	uint64_t order, posted, bytes;
	struct mpi_request *earlier, *later; /* in a ring of request_pending; `later` is NULL outside it */
	struct thread *poster; /* the row whose words have all that a reader needs of its posting, or NULL */
	uint32_t number;       /* while the trace has it as pending, else 0 */
	uint32_t send_number;  /* likewise, for the send of an MPI_Isendrecv */
	uint8_t kind;          /* an enum unfinished */
	int peer, tag;         /* as posted: a receive's may be wildcards */
	bool is_uncertain, cancelled;
	bool persistent;
	bool active;     /* it awaits its completion */
	bool statusless; /* the library may leave its status empty */
};

HOT_INLINE bool request_sends(const struct mpi_request *request)
{
	return request->kind == UNFINISHED_SEND;
}

/* Requests by MPI_Request, and the messages that a probe has matched by MPI_Message. */
MODULE_LOCAL extern struct handle_map request_table, request_messages;

/* Once this is set, a completed request may have been cancelled. */
MODULE_LOCAL extern _Atomic bool request_cancel_was_called;

/* The order of the latest receive that overtook another in burst mode. */
MODULE_LOCAL extern _Atomic uint64_t request_last_merged_order;

MODULE_LOCAL extern struct handle_entry *request_spares;

/* Discards a request whose handle was given out again: it completed unseen, or the library shares the handle. */
void request_forget(struct mpi_request *request);

/* Removes a request from the table, so that another thread may be given the same handle. NULL if it is not there. */
HOT_INLINE struct mpi_request *request_claim(struct handle_map *table, uint64_t handle)
{
	world_lock();
	struct mpi_request *request = handle_map_take(table, handle);
	world_unlock();
	return request;
}

/* A claimed request is either put back or discarded. */
HOT_INLINE void request_put_back(struct handle_map *table, uint64_t handle, struct mpi_request *request)
{
	world_lock();
	struct mpi_request *stale = handle_map_put(table, handle, &request->entry);
	world_unlock();
	if (UNLIKELY(stale))
		request_forget(stale);
}

HOT_INLINE void request_discard(struct mpi_request *request)
{
	communicator_release(request->communicator);
	world_lock();
	request->entry.next = request_spares;
	request_spares = &request->entry;
	world_unlock();
}

/* Returns a claimed copy, which takes over the hold on the communicator. Without memory, ends the recording. */
HOT_INLINE struct mpi_request *request_copy(const struct mpi_request *request)
{
	world_lock();
	struct mpi_request *copy = (struct mpi_request *)request_spares;
	if (LIKELY(copy))
		request_spares = copy->entry.next;
	world_unlock();
	if (UNLIKELY(!copy) && !(copy = malloc(sizeof *copy))) {
		world_out_of_memory();
		return NULL;
	}
	*copy = *request;
	return copy;
}

/* The heads of two rings, oldest first: the receives, and the blocking sends, that are active and not marked. */
MODULE_LOCAL extern struct mpi_request request_pending[2];

HOT_INLINE void request_await(struct mpi_request *request)
{
	struct mpi_request *ring = &request_pending[request_sends(request)];
	request->active = true;
	world_lock();
	request->later = ring;
	request->earlier = ring->earlier;
	request->earlier->later = ring->earlier = request;
	world_unlock();
}

/* Puts a copy in a table. It takes over the hold on the communicator, unless this returns false. */
HOT_INLINE bool request_keep_in(struct handle_map *table, uint64_t handle, const struct mpi_request *request)
{
	struct mpi_request *copy = request_copy(request);
	if (UNLIKELY(!copy))
		return false;
	if (request->active && !request_sends(request))
		request_await(copy);
	request_put_back(table, handle, copy);
	return true;
}

/* Under the lock. */
HOT_INLINE void request_unlink(struct mpi_request *request)
{
	request->earlier->later = request->later;
	request->later->earlier = request->earlier;
	request->later = NULL;
}

/* Takes a request out of its ring, and marks those that it overtakes if it is `shown`. Returns whether there are any. */
bool request_stop_waiting(struct mpi_request *request, bool shown);

void request_set_uncertain(struct mpi_request *request, bool is_uncertain);

/* Beside the flags of spool/links.h: the order was taken earlier, so the outcome is recorded in full. */
enum { REQUEST_HAS_NO_ORDER = 1 << 24 };

/* Whether the trace has the peer of a send, a receive or a probe, or that may be any. */
HOT_INLINE bool request_has_peer(const struct mpi_request *request)
{
	return communicator_world_rank(request->communicator, request->peer) >= 0 ||
	       (request->peer == MPI_ANY_SOURCE && !request_sends(request));
}

HOT_INLINE struct spool_posting request_posting(const struct mpi_request *request, uint32_t flags)
{
	uint64_t envelope = spool_envelope((uint32_t)communicator_world_rank(request->communicator, request->peer),
	                                   request->tag == MPI_ANY_TAG ? SPOOL_ANY : (uint32_t)request->tag);
	return link_posting(flags | request->kind, request->number, envelope, request->bytes, request->communicator,
	                    request->channel);
}

/* Adds the posting to a call that is linked, if it has a peer. `is_kept`: the request outlasts the call. */
void request_post(struct mpi_call *call, struct mpi_request *request, uint32_t flags, bool is_kept);

/* Records a send, which must be the last that the call has posted, and in no ring. Its physical time is the call's exit or
 * entry. */
void request_record_send(struct mpi_call *call, struct mpi_request *send, bool at_entry);

HOT_INLINE uint64_t request_sent_word(bool at_entry)
{
	return spool_word(OP_SENT, at_entry ? SENT_AT_ENTRY : 0, 0);
}

/* In bytes, because the receive's datatype may have been freed. */
HOT_INLINE uint64_t request_bytes_received(const MPI_Status *status)
{
#ifdef OPEN_MPI
	return status->_ucount; /* MPI_Get_count would divide it, which takes as long as the rest of the call's exit */
#else
	int count;
	PMPI_Get_count(status, MPI_BYTE, &count);
	if (LIKELY(count >= 0))
		return (uint64_t)count;
	MPI_Count large_count;
	PMPI_Get_elements_x(status, MPI_BYTE, &large_count);
	return large_count > 0 ? (uint64_t)large_count : 0;
#endif
}

/* The end of a receive that the call's row has posted. That also finishes its request. */
HOT_INLINE struct spool_posting request_received(uint32_t number, int peer, int tag, uint64_t bytes, bool is_exact)
{
	return (struct spool_posting){spool_word(OP_RECEIVED, is_exact ? RECEIVED_EXACTLY : 0, number),
	                              spool_envelope((uint32_t)peer, (uint32_t)tag), bytes, 0, 0};
}

HOT_INLINE uint64_t request_finish_word(uint32_t number, bool is_shown)
{
	return spool_word(OP_FINISH, is_shown ? FINISH_IS_SHOWN : 0, number);
}

/* For the short way (common/repeat.h): whether an outcome needs more than its own words. */
HOT_INLINE bool request_outcomes_need_care(void)
{
	return UNLIKELY(atomic_load_explicit(&request_cancel_was_called, memory_order_relaxed)) ||
	       UNLIKELY(atomic_load_explicit(&message_tally_is_due, memory_order_relaxed));
}

/* Goes on from `hash` as request_complete would, for a receive that the row has posted and that overtakes none. False if
 * it would do more. */
HOT_INLINE bool request_hash_received(uint64_t *hash, const struct mpi_communicator *communicator, uint64_t order,
                                      uint32_t number, const MPI_Status *status)
{
	int peer = communicator_world_rank(communicator, status->MPI_SOURCE);
	*hash = link_hash_posting(
		*hash, request_received(number, peer, status->MPI_TAG, request_bytes_received(status), true));
	return LIKELY(peer >= 0) &&
	       LIKELY(order >= atomic_load_explicit(&request_last_merged_order, memory_order_relaxed));
}

/* Ends an active request. With no `call` or no `status`, a receive is hidden: it is only counted, or stays uncertain. */
void request_complete(struct mpi_request *request, struct mpi_call *call, const MPI_Status *status);

/* What is left of that for a request in the table whose outcome the short way has recorded. */
HOT_INLINE void request_retire(struct mpi_request *request)
{
	if (request->later)
		request_unlink(request);
	request_number_free(request->number);
	if (UNLIKELY(request->persistent)) {
		request->active = false;
		request->number = 0;
		request->poster = NULL;
		return;
	}
	handle_map_take(&request_table, request->entry.key);
	request_discard(request);
}

/* These conclude a call that returns a request for something else than a message: a collective, whose group and
 * instance the call has named; a one-sided access to a world rank, or to -1; or an operation that needs no other rank. */
void request_keep_collective(struct mpi_call *call);
void request_keep_other(struct mpi_call *call, int rank);
void request_keep_local(struct mpi_call *call);

/* Takes over the hold on the group. */
void request_keep_persistent_collective(struct mpi_call *call, struct mpi_communicator *group);

/* Starts such a request. */
void request_start_collective(struct mpi_call *call, struct mpi_request *request);

/* Ends a request whose completion the program will not ask for. */
void request_abandon(struct mpi_request *request, MPI_Request handle);
void request_abandon_all(void);

/* Whether a receive that ended with this code used up a message. */
bool request_took_message(int error);

#endif
