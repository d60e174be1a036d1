/* completion.c: the calls that complete, cancel or free requests. */
#include <stdlib.h>

#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/behaviour.h"
#include "runtime/mpi/messages/poll.h"
#include "runtime/mpi/messages/request.h"

static __attribute__((noinline)) bool make_room(struct mpi_call *call, size_t count)
{
	size_t claimed_bytes = world.concurrent ? count * sizeof(struct mpi_request *) : 0;
	size_t status_bytes = call->status_list && argument_ignores_status(call) ? count * sizeof(MPI_Status) : 0;
	char *memory = malloc(claimed_bytes + status_bytes + count * sizeof(MPI_Request));
	if (!memory) {
		world_out_of_memory();
		return false;
	}
	call->claimed = (struct mpi_request **)memory;
	if (status_bytes)
		call->statuses = memory + claimed_bytes;
	call->handles = (MPI_Request *)(memory + claimed_bytes + status_bytes);
	return true;
}

/* With concurrent threads a handle may be reused before this call returns, so its request is claimed now. Otherwise
 * only the requests that complete are looked up. */
static void watch_requests(struct mpi_call *call)
{
	int count = call->request_count;
	call->watch_count = 0;
	if (count <= 0 || !call->requests || (!world.concurrent && !request_table.count))
		return;
	call->handles = call->few_handles;
	call->claimed = call->few_claimed;
	bool needs_only_handles = !world.concurrent && !(call->status_list && argument_ignores_status(call));
	if (count > (needs_only_handles ? CALL_FEW_HANDLES : CALL_FEW_REQUESTS) && !make_room(call, (size_t)count))
		return;
	argument_need_status(call);
	call->watch_count = count;
	argument_copy_requests(call, call->handles);
	if (world.concurrent) {
		world_lock();
		for (int i = 0; i < count; i++)
			call->claimed[i] = handle_map_take(&request_table, HANDLE_KEY(call->handles[i]));
		world_unlock();
	}
}

/* If the job hangs in this call, its spool says for which requests. */
static void describe_wait(struct mpi_call *call)
{
	watch_requests(call);
	for (int i = 0; call->linked && i < call->watch_count; i++) {
		const struct mpi_request *request =
			world.concurrent ? call->claimed[i]
					 : handle_map_get(&request_table, HANDLE_KEY(call->handles[i]));
		if (request && request->number)
			details_add_word(call, OP_AWAIT, 0, request->number);
	}
}

static void stop_watching(struct mpi_call *call)
{
	for (int i = 0; world.concurrent && i < call->watch_count; i++)
		if (call->claimed[i])
			request_put_back(&request_table, HANDLE_KEY(call->handles[i]), call->claimed[i]);
	if (UNLIKELY(call->watch_count && call->claimed != call->few_claimed))
		free(call->claimed);
}

enum { NO_STATUS = -1 };

static void complete(struct mpi_call *call, int index, int status_index)
{
	if (index < 0 || index >= call->watch_count)
		return;
	uint64_t handle = HANDLE_KEY(call->handles[index]);
	struct mpi_request *request = world.concurrent ? call->claimed[index] : request_claim(&request_table, handle);
	MPI_Status space;
	if (!request)
		return;
	if (world.concurrent)
		call->claimed[index] = NULL;
	if (request->active)
		request_complete(request, call,
		                 status_index == NO_STATUS ? NULL : argument_status(call, status_index, &space));
	if (request->persistent)
		request_put_back(&request_table, handle, request);
	else
		request_discard(request);
}

static __attribute__((noinline)) bool error_is_in_statuses(const struct mpi_call *call)
{
	int class;
	PMPI_Error_class(call->error, &class);
	return class == MPI_ERR_IN_STATUS;
}

/* Whether the call's results say which requests completed. A truncated message is an error, yet it was received. */
HOT_INLINE bool has_results(struct mpi_call *call)
{
	if (!call->watch_count)
		return false;
	if (LIKELY(call->error == MPI_SUCCESS))
		return true;
	if (!request_took_message(call->error) && !error_is_in_statuses(call))
		return false;
	if (!call->binding->fortran)
		return true;
	/* A Fortran binding may have copied nothing back. Each receive takes one message, now or later. */
	for (int i = 0; i < call->watch_count; i++)
		complete(call, i, NO_STATUS);
	return false;
}

HOT_INLINE bool is_pending(const struct mpi_call *call, int status_index)
{
	return UNLIKELY(call->error != MPI_SUCCESS) && call->status_list &&
	       ((const MPI_Status *)call->statuses)[status_index].MPI_ERROR == MPI_ERR_PENDING;
}

static void conclude_all(struct mpi_call *call)
{
	if (has_results(call) && (!call->behaviour->poll || call->error != MPI_SUCCESS || argument_flag(call)))
		for (int i = 0; i < call->watch_count; i++)
			if (!is_pending(call, i))
				complete(call, i, i);
	stop_watching(call);
}

static void conclude_any(struct mpi_call *call)
{
	if (has_results(call) && (!call->behaviour->poll || call->error != MPI_SUCCESS || argument_flag(call)))
		complete(call, argument_index(call, 0), 0);
	stop_watching(call);
}

static void conclude_some(struct mpi_call *call)
{
	int count = has_results(call) ? argument_integer(call, call->outcount, 0) : 0;
	for (int i = 0; i < count; i++)
		complete(call, argument_index(call, i), i);
	stop_watching(call);
}

static void prepare_test(struct mpi_call *call)
{
	watch_requests(call);
	call->idle = true;
	for (int i = 0; call->idle && call->requests && i < call->request_count; i++)
		call->idle = argument_request(call, i) == MPI_REQUEST_NULL;
}

static enum poll_result found_all(const struct mpi_call *call)
{
	return call->idle ? POLL_IDLE : poll_flag_is_set(call);
}

static enum poll_result found_any(const struct mpi_call *call)
{
	return !argument_flag(call) ? POLL_MISSED : argument_index(call, 0) < 0 ? POLL_IDLE : POLL_FOUND;
}

static enum poll_result found_some(const struct mpi_call *call)
{
	int count = argument_integer(call, call->outcount, 0);
	return count == MPI_UNDEFINED ? POLL_IDLE : count ? POLL_FOUND : POLL_MISSED;
}

BEHAVIOUR(wait) = {.describe = describe_wait, .conclude = conclude_all};
BEHAVIOUR(waitany) = {.prepare = watch_requests, .conclude = conclude_any};
BEHAVIOUR(waitsome) = {.prepare = watch_requests, .conclude = conclude_some};
BEHAVIOUR(test) = {.prepare = prepare_test, .conclude = conclude_all, .poll = POLL_TEST, .found = found_all};
BEHAVIOUR(testany) = {.prepare = watch_requests, .conclude = conclude_any, .poll = POLL_TEST, .found = found_any};
BEHAVIOUR(testsome) = {.prepare = watch_requests, .conclude = conclude_some, .poll = POLL_TEST, .found = found_some};
BEHAVIOUR(poll) = {.poll = POLL_TEST, .found = poll_flag_is_set};

/* These calls complete nothing, so they only name the message that a receive has found. */
static void name_found(struct mpi_call *call, int index, int status_index)
{
	if (index < 0 || index >= call->request_count)
		return;
	uint64_t handle = HANDLE_KEY(argument_request(call, index));
	world_lock();
	const struct mpi_request *request = handle_map_get(&request_table, handle);
	world_unlock();
	MPI_Status space;
	if (request && request->active && request->kind == UNFINISHED_RECEIVE && !request->statusless &&
	    !request->cancelled)
		link_found(call, request->communicator, argument_status(call, status_index, &space));
}

/* A list of ignored statuses is replaced only if it is short. */
static void prepare_get_status(struct mpi_call *call)
{
	if (!call->status_list || call->request_count <= CALL_FEW_REQUESTS)
		argument_need_status(call);
}

static bool may_name(const struct mpi_call *call)
{
	return call->linked && call->error == MPI_SUCCESS && !argument_ignores_status(call);
}

static void conclude_get_status(struct mpi_call *call)
{
	for (int i = 0; may_name(call) && argument_flag(call) && i < call->request_count; i++)
		name_found(call, i, i);
}

static void conclude_get_status_any(struct mpi_call *call)
{
	if (may_name(call) && argument_flag(call))
		name_found(call, argument_index(call, 0), 0);
}

static void conclude_get_status_some(struct mpi_call *call)
{
	for (int i = 0; may_name(call) && i < argument_integer(call, call->outcount, 0); i++)
		name_found(call, argument_index(call, i), i);
}

BEHAVIOUR(get_status) = {.prepare = prepare_get_status,
                         .conclude = conclude_get_status,
                         .poll = POLL_GET_STATUS,
                         .found = poll_flag_is_set};
BEHAVIOUR(get_status_any) = {.prepare = prepare_get_status,
                             .conclude = conclude_get_status_any,
                             .poll = POLL_GET_STATUS,
                             .found = found_any};
BEHAVIOUR(get_status_some) = {.prepare = prepare_get_status,
                              .conclude = conclude_get_status_some,
                              .poll = POLL_GET_STATUS,
                              .found = found_some};
BEHAVIOUR(iflush) = {.conclude = request_keep_local};

static void prepare_cancel(struct mpi_call *call)
{
	request_cancel_was_called = true;
	if (!call->requests)
		return;
	uint64_t handle = HANDLE_KEY(argument_request(call, 0));
	world_lock();
	struct mpi_request *request = handle_map_get(&request_table, handle);
	if (request && (request->cancelled = request->active) && request_sends(request))
		request_set_uncertain(request, true);
	world_unlock();
}

static void prepare_free(struct mpi_call *call)
{
	MPI_Request handle = call->requests ? argument_request(call, 0) : MPI_REQUEST_NULL;
	struct mpi_request *request = request_claim(&request_table, HANDLE_KEY(handle));
	if (request) {
		request_abandon(request, handle);
		request_discard(request);
	}
}

BEHAVIOUR(cancel) = {.prepare = prepare_cancel};
BEHAVIOUR(request_free) = {.prepare = prepare_free};
