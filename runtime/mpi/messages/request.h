/* request.h: the sends and receives that are under way, and persistent requests.
 *
 * A receive, or a blocking send, is recorded when it completes. If the process dies before that, a later one that did
 * complete would get its partner. So it is marked as uncertain when a later one overtakes it, and the mark is cleared
 * when its outcome is recorded. Those that complete in order cost no mark. A non-blocking send is recorded when it
 * starts, and is uncertain once it is cancelled. */
#ifndef RUNTIME_MPI_MESSAGES_REQUEST_H
#define RUNTIME_MPI_MESSAGES_REQUEST_H

#include <stdlib.h>

#include "runtime/mpi/common/call_state.h"
#include "runtime/mpi/common/communicator.h"
#include "runtime/mpi/messages/message.h"

struct mpi_request {
	struct handle_entry entry;
	struct mpi_communicator *communicator; /* held */
	uint64_t channel;                      /* the key under which its messages are matched */
	uint64_t order, posted, bytes;
	struct mpi_request *earlier, *later; /* in a ring of request_pending; `later` is NULL outside it */
	int peer, tag;                       /* as posted: a receive's may be wildcards */
	bool is_uncertain, cancelled;
	bool sends, persistent;
	bool active;     /* it awaits its completion */
	bool statusless; /* the library may leave its status empty */
};

/* Requests by MPI_Request, and the messages that a probe has matched by MPI_Message. */
extern struct handle_map request_table, request_messages;

/* Once this is set, a completed request may have been cancelled. */
extern _Atomic bool request_cancel_was_called;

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
	struct mpi_request *ring = &request_pending[request->sends];
	request->active = true;
	world_lock();
	request->later = ring;
	request->earlier = ring->earlier;
	request->earlier->later = ring->earlier = request;
	world_unlock();
}

/* Takes a request out of its ring, and marks those that it overtakes if it is `shown`. Returns whether there are any. */
bool request_stop_waiting(struct mpi_request *request, bool shown);

void request_set_uncertain(struct mpi_request *request, bool is_uncertain);

HOT_INLINE void request_record_send(struct mpi_request *request, bool hidden, uint64_t physical)
{
	int peer = communicator_world_rank(request->communicator, request->peer);
	if (UNLIKELY(world.concurrent))
		request_stop_waiting(request, !hidden);
	if (LIKELY(peer >= 0))
		message_record(OP_SEND, &(struct message_end){.communicator = request->channel,
		                                              .order = request->order,
		                                              .logical = request->posted,
		                                              .physical = physical,
		                                              .bytes = request->bytes,
		                                              .tag = request->tag,
		                                              .peer = (uint32_t)peer,
		                                              .hidden = hidden});
}

/* Ends an active request. With no `call` or no `status`, a receive is hidden: it is only counted, or stays uncertain. */
void request_complete(struct mpi_request *request, const struct mpi_call *call, const MPI_Status *status);

/* Ends a request whose completion the program will not ask for. */
void request_abandon(struct mpi_request *request, MPI_Request handle);
void request_abandon_all(void);

/* Whether a receive that ended with this code used up a message. */
bool request_took_message(int error);

#endif
