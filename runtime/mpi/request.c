#include "runtime/mpi/request.h"

#include <stdlib.h>

#include "runtime/mpi/message.h"

struct map request_table, request_messages;
_Atomic bool request_cancel_was_called;

static struct request *free_requests;

void request_discard(struct request *request)
{
	communicator_release(request->communicator);
	world_lock();
	request->next_free = free_requests;
	free_requests = request;
	world_unlock();
}

void request_put_back(struct map *table, uint64_t handle, struct request *request)
{
	uintptr_t stale = (uintptr_t)request;
	world_lock();
	bool kept = map_swap(table, handle, &stale);
	world_unlock();
	/* One that was completed where no wrapper saw it. */
	if (UNLIKELY(stale)) {
		if (((struct request *)stale)->active)
			request_record_receive((struct request *)stale, NULL, NULL);
		request_discard((struct request *)stale);
	}
	if (UNLIKELY(!kept))
		world_out_of_memory();
}

void request_keep(struct map *table, uint64_t handle, const struct request *request)
{
	world_lock();
	struct request *copy = free_requests;
	if (LIKELY(copy))
		free_requests = copy->next_free;
	world_unlock();
	if (UNLIKELY(!copy) && !(copy = malloc(sizeof *copy))) {
		world_out_of_memory();
		return;
	}
	*copy = *request;
	request_put_back(table, handle, copy);
}

struct request *request_claim(struct map *table, uint64_t handle)
{
	world_lock();
	struct request *request = (struct request *)map_take(table, handle);
	world_unlock();
	return request;
}

void request_record_send(const struct request *request, bool hidden, uint64_t physical)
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

static bool was_cancelled(const MPI_Status *status)
{
	int cancelled = 0;
	if (UNLIKELY(atomic_load_explicit(&request_cancel_was_called, memory_order_relaxed)))
		PMPI_Test_cancelled(status, &cancelled);
	return cancelled;
}

/* In bytes, because the receive's datatype may have been freed. */
static uint64_t bytes_received(const MPI_Status *status)
{
	int count;
	PMPI_Get_count(status, MPI_BYTE, &count);
	if (LIKELY(count >= 0))
		return (uint64_t)count;
	MPI_Count large_count;
	PMPI_Get_elements_x(status, MPI_BYTE, &large_count);
	return large_count > 0 ? (uint64_t)large_count : 0;
}

void request_record_receive(const struct request *request, const struct call *call, const MPI_Status *status)
{
	int source = request->peer, tag = request->tag;
	uint64_t bytes = request->bytes;
	if (LIKELY(status && !request->statusless)) {
		if (was_cancelled(status))
			return;
		source = status->MPI_SOURCE;
		tag = status->MPI_TAG;
		bytes = bytes_received(status);
	}
	int peer = communicator_world_rank(request->communicator, source);
	if (UNLIKELY(peer < 0 || tag < 0))
		return;
	bool hidden = !status || !call || call->hidden;
	message_record(OP_RECEIVE, &(struct message_end){.communicator = request->channel,
	                                                 .order = request->order,
	                                                 .logical = request->posted,
	                                                 .physical = hidden ? request->posted : call->exit,
	                                                 .bytes = bytes,
	                                                 .tag = tag,
	                                                 .peer = (uint32_t)peer,
	                                                 .hidden = hidden});
}

void request_abandon(const struct request *request, MPI_Request handle)
{
	if (!request->active)
		return;
	int complete = 0;
	MPI_Status status;
	if (request->peer == MPI_ANY_SOURCE || request->tag == MPI_ANY_TAG || request_cancel_was_called)
		PMPI_Request_get_status(handle, &complete, &status);
	request_record_receive(request, NULL, complete ? &status : NULL);
}

/* No other thread is in MPI. A handle may be stale, so the library is not asked about any. */
void request_abandon_all(void)
{
	for (size_t i = 0; i < request_table.capacity; i++) {
		const struct request *request = (struct request *)request_table.entries[i].value;
		if (request && request->active)
			request_record_receive(request, NULL, NULL);
	}
}

bool request_took_message(int error)
{
	int class = MPI_SUCCESS;
	if (UNLIKELY(error != MPI_SUCCESS))
		PMPI_Error_class(error, &class);
	return class == MPI_SUCCESS || class == MPI_ERR_TRUNCATE;
}
