/* request.h: receives that are posted but not recorded yet, and persistent requests.
 *
 * A send is recorded when it starts, so only a persistent one is kept here. It therefore does no harm that a library
 * gives one handle to all the sends that are already complete. */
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
	uint64_t order, posted;
	/* A union, because a larger struct would be cleared by a slow string instruction. */
	union {
		uint64_t bytes; /* of a send */
		struct mpi_request *earlier;
	};
	struct mpi_request *later;    /* in the ring of pending receives; NULL outside it */
	int peer, tag;                /* as posted: a receive's may be wildcards */
	bool is_uncertain, cancelled; /* of an active receive */
	bool sends, persistent;
	bool active;     /* a receive that awaits its completion */
	bool statusless; /* the library may leave its status empty */
};

/* Requests by MPI_Request, and the messages that a probe has matched by MPI_Message. */
extern struct handle_map request_table, request_messages;

/* Once this is set, a completed receive may have been cancelled. */
extern _Atomic bool request_cancel_was_called;

extern struct handle_entry *request_spares;

/* Discards a request that completed where no wrapper saw it, and whose handle has been reused. */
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

HOT_INLINE void request_record_send(const struct mpi_request *request, bool hidden, uint64_t physical)
{
	int peer = communicator_world_rank(request->communicator, request->peer);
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

/* The head of a ring of the active receives that are not marked as uncertain, oldest first. */
extern struct mpi_request request_pending;

HOT_INLINE void request_await(struct mpi_request *receive)
{
	world_lock();
	receive->later = &request_pending;
	receive->earlier = request_pending.earlier;
	receive->earlier->later = request_pending.earlier = receive;
	world_unlock();
}

/* With no `call` or no `status`, the receive is hidden: it is only counted, or stays uncertain. */
void request_record_receive(struct mpi_request *request, const struct mpi_call *call, const MPI_Status *status);

/* Counts the message of a receive whose completion the program will not ask for. */
void request_abandon(struct mpi_request *request, MPI_Request handle);
void request_abandon_all(void);

bool request_was_cancelled(const MPI_Status *status);

/* Whether a receive that ended with this code used up a message. */
bool request_took_message(int error);

#endif
