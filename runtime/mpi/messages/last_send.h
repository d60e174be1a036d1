/* last_send.h: the last send that each request handle started. If the program cancels a send, it is marked as
 * uncertain until its outcome is known. */
#ifndef RUNTIME_MPI_MESSAGES_LAST_SEND_H
#define RUNTIME_MPI_MESSAGES_LAST_SEND_H

#include "runtime/mpi/messages/request.h"

struct last_send {
	struct handle_entry entry;
	uint64_t channel, order;
	int peer, tag; /* a world rank */
	bool is_uncertain;
};

/* Libraries reuse their handles, which bounds the table. */
extern struct handle_map last_send_table;

void last_send_cancel(uint64_t handle);
bool last_send_is_cancelled(uint64_t handle);

enum send_outcome { SEND_UNKNOWN, SEND_HAPPENED, SEND_CANCELLED };

/* The request has completed or was freed. With SEND_UNKNOWN, a cancelled send stays uncertain. */
void last_send_end(uint64_t handle, enum send_outcome outcome);

HOT_INLINE void last_send_remember(uint64_t handle, const struct mpi_request *send)
{
	/* If a handle is given out again while in use, the library shares it among sends that were complete at once. */
	if (UNLIKELY(atomic_load_explicit(&request_cancel_was_called, memory_order_relaxed)))
		last_send_end(handle, SEND_HAPPENED);
	world_lock();
	struct last_send *last = handle_map_get(&last_send_table, handle);
	if (UNLIKELY(!last) && (last = calloc(1, sizeof *last)))
		handle_map_put(&last_send_table, handle, &last->entry);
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
