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
extern struct handle_map request_table, request_messages;

/* Once this is set, a completed request may have been cancelled. */
extern _Atomic bool request_cancel_was_called;

/* The order of the latest receive that overtook another in burst mode. */
extern _Atomic uint64_t request_last_merged_order;

extern struct handle_entry *request_spares;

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
extern struct mpi_request request_pending[2];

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

/* Gives a request its number. If threads are concurrent, the exit must come after that of the number's last user. */
HOT_INLINE uint32_t request_number(struct mpi_call *call, struct mpi_request *request)
{
	request->number = request_number_take();
	if (UNLIKELY(world.concurrent) && call->details.due == DUE_EXIT)
		call->exit = clock_ticks();
	return request->number;
}

/* Adds the posting of a send, a receive or a probe to a call that is linked, unless its peer is not in the trace.
 * `is_kept`: it outlasts the call. */
HOT_INLINE void request_post(struct mpi_call *call, struct mpi_request *request, uint32_t flags, bool is_kept)
{
	int peer = communicator_world_rank(request->communicator, request->peer);
	if (UNLIKELY(!call->linked || (peer < 0 && (request->peer != MPI_ANY_SOURCE || request_sends(request)))) ||
	    (is_kept && !request_number(call, request)))
		return;
	if (request->kind != UNFINISHED_PROBE && !(flags & REQUEST_HAS_NO_ORDER)) {
		flags |= link_order(call, request->order);
		request->poster = call->row;
	}
	link_post(call, (flags & SPOOL_MAX_ARGUMENT) | request->kind, request->number,
	          spool_envelope((uint32_t)peer, request->tag == MPI_ANY_TAG ? SPOOL_ANY : (uint32_t)request->tag),
	          request->bytes, request->communicator, request->channel);
}

/* Records a send in full. */
void request_write_send(struct mpi_call *call, const struct mpi_request *send, uint64_t physical);

/* Records a send, which must be the last that the call has posted, and in no ring. Its physical time is the call's exit or
 * entry. */
HOT_INLINE void request_record_send(struct mpi_call *call, const struct mpi_request *send, bool at_entry)
{
	/* The copies let the caller's request stay in registers. */
	if (UNLIKELY(world.concurrent)) {
		struct mpi_request copy = *send;
		request_stop_waiting(&copy, !call->hidden);
	}
	if (LIKELY(call->linked && send->poster)) {
		message_write_counts();
		details_add_word(call, OP_SENT, at_entry ? SENT_AT_ENTRY : 0, 0);
	} else {
		struct mpi_request copy = *send;
		request_write_send(call, &copy, at_entry ? call->entry : call->exit);
	}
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

/* Records the end of a receive that the call's row has posted. That also finishes its request. */
HOT_INLINE void request_link_received(struct mpi_call *call, uint32_t number, uint64_t envelope, uint64_t bytes,
                                      bool is_exact)
{
	uint64_t head = spool_word(OP_RECEIVED, is_exact ? RECEIVED_EXACTLY : 0, number);
	message_write_counts();
	uint64_t *words = details_add(call, 3);
	words[0] = head;
	words[1] = envelope;
	words[2] = bytes;
}

/* Ends an active request. With no `call` or no `status`, a receive is hidden: it is only counted, or stays uncertain. */
void request_complete(struct mpi_request *request, struct mpi_call *call, const MPI_Status *status);

/* The same, and quicker for a receive with nothing rare about it. `call` must be given. */
HOT_INLINE void request_complete_usually(struct mpi_request *request, struct mpi_call *call, const MPI_Status *status)
{
	if (UNLIKELY(!call->linked || call->error != MPI_SUCCESS || request->kind != UNFINISHED_RECEIVE ||
	             request->poster != call->row || world.concurrent || request->statusless || request->is_uncertain ||
	             request->send_number || !status || request_pending[false].later->order < request->order ||
	             atomic_load_explicit(&request_cancel_was_called, memory_order_relaxed) ||
	             request->order < atomic_load_explicit(&request_last_merged_order, memory_order_relaxed) ||
	             communicator_world_rank(request->communicator, status->MPI_SOURCE) < 0)) {
		request_complete(request, call, status);
		return;
	}
	uint64_t envelope = spool_envelope((uint32_t)communicator_world_rank(request->communicator, status->MPI_SOURCE),
	                                   (uint32_t)status->MPI_TAG);
	request_link_received(call, request->number, envelope, request_bytes_received(status), true);
	if (request->later)
		request_unlink(request);
	if (request->number)
		request_number_free(request->number);
	request->active = false;
	request->number = 0;
	request->poster = NULL;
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
