/* completion.c: the calls that complete, cancel or free requests. */
#include <stdlib.h>

#include "runtime/mpi/arguments.h"
#include "runtime/mpi/behaviour.h"
#include "runtime/mpi/poll.h"
#include "runtime/mpi/request.h"

static bool make_room(struct call *call, size_t count)
{
	bool needs_statuses = call->status_list && argument_ignores_status(call);
	call->watches = malloc(count * (sizeof(struct watch) + (needs_statuses ? sizeof(MPI_Status) : 0)));
	if (!call->watches) {
		world_out_of_memory();
		return false;
	}
	if (needs_statuses)
		call->statuses = call->watches + count;
	return true;
}

/* With concurrent threads a handle may be given out again before this call returns, so its request is claimed now.
 * Otherwise only those that complete are looked up. */
static void watch_requests(struct call *call)
{
	int count = call->request_count;
	call->watch_count = 0;
	call->watches = call->few_watches;
	if (count <= 0 || !call->requests || (!world.concurrent && !request_table.count))
		return;
	if (count > CALL_FEW_REQUESTS && !make_room(call, (size_t)count))
		return;
	argument_need_status(call);
	call->watch_count = count;
	for (int i = 0; i < count; i++)
		call->watches[i] = (struct watch){argument_request(call, i), NULL};
	for (int i = 0; world.concurrent && i < count; i++)
		if (call->watches[i].handle != MPI_REQUEST_NULL)
			call->watches[i].claimed = request_claim(&request_table, MAP_KEY(call->watches[i].handle));
}

static void stop_watching(struct call *call)
{
	for (int i = 0; world.concurrent && i < call->watch_count; i++)
		if (call->watches[i].claimed)
			request_put_back(&request_table, MAP_KEY(call->watches[i].handle), call->watches[i].claimed);
	if (UNLIKELY(call->watches != call->few_watches))
		free(call->watches);
}

enum { NO_STATUS = -1 };

static void complete(struct call *call, int index, int status_index)
{
	if (index < 0 || index >= call->watch_count)
		return;
	struct watch *watch = &call->watches[index];
	struct request *request =
		world.concurrent ? watch->claimed : request_claim(&request_table, MAP_KEY(watch->handle));
	if (!request)
		return;
	watch->claimed = NULL;
	if (request->active) {
		MPI_Status space;
		request_record_receive(request, call,
		                       status_index == NO_STATUS ? NULL : argument_status(call, status_index, &space));
		request->active = false;
	}
	if (request->persistent)
		request_put_back(&request_table, MAP_KEY(watch->handle), request);
	else
		request_discard(request);
}

static bool error_is_in_statuses(const struct call *call)
{
	int class;
	PMPI_Error_class(call->error, &class);
	return class == MPI_ERR_IN_STATUS;
}

/* Whether the call's results say which requests completed. A truncated message is an error, yet it was received. */
HOT_INLINE bool has_results(struct call *call)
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

HOT_INLINE bool is_pending(const struct call *call, int status_index)
{
	return UNLIKELY(call->error != MPI_SUCCESS) && call->status_list &&
	       ((const MPI_Status *)call->statuses)[status_index].MPI_ERROR == MPI_ERR_PENDING;
}

static int index_at(const struct call *call, int position)
{
	int index = argument_integer(call, call->indices, position);
	if (index < 0 || !call->binding->first_index)
		return index;
	return index - call->binding->first_index(call->status_list);
}

static void conclude_all(struct call *call)
{
	if (has_results(call) && (!call->behaviour->poll || call->error != MPI_SUCCESS || argument_flag(call)))
		for (int i = 0; i < call->watch_count; i++)
			if (!is_pending(call, i))
				complete(call, i, i);
	stop_watching(call);
}

static void conclude_any(struct call *call)
{
	if (has_results(call) && (!call->behaviour->poll || call->error != MPI_SUCCESS || argument_flag(call)))
		complete(call, index_at(call, 0), 0);
	stop_watching(call);
}

static void conclude_some(struct call *call)
{
	int count = has_results(call) ? argument_integer(call, call->outcount, 0) : 0;
	for (int i = 0; i < count; i++)
		complete(call, index_at(call, i), i);
	stop_watching(call);
}

static void prepare_test(struct call *call)
{
	watch_requests(call);
	call->idle = call->request_count == 1 && call->requests && argument_request(call, 0) == MPI_REQUEST_NULL;
}

static enum poll_result found_all(const struct call *call)
{
	return call->idle ? POLL_IDLE : poll_flag_is_set(call);
}

static enum poll_result found_any(const struct call *call)
{
	return !argument_flag(call) ? POLL_MISSED : index_at(call, 0) < 0 ? POLL_IDLE : POLL_FOUND;
}

static enum poll_result found_some(const struct call *call)
{
	int count = argument_integer(call, call->outcount, 0);
	return count == MPI_UNDEFINED ? POLL_IDLE : count ? POLL_FOUND : POLL_MISSED;
}

BEHAVIOUR(wait) = {.prepare = watch_requests, .conclude = conclude_all};
BEHAVIOUR(waitany) = {.prepare = watch_requests, .conclude = conclude_any};
BEHAVIOUR(waitsome) = {.prepare = watch_requests, .conclude = conclude_some};
BEHAVIOUR(test) = {.prepare = prepare_test, .conclude = conclude_all, .poll = POLL_TEST, .found = found_all};
BEHAVIOUR(testany) = {.prepare = watch_requests, .conclude = conclude_any, .poll = POLL_TEST, .found = found_any};
BEHAVIOUR(testsome) = {.prepare = watch_requests, .conclude = conclude_some, .poll = POLL_TEST, .found = found_some};
BEHAVIOUR(get_status) = {.poll = POLL_GET_STATUS, .found = poll_flag_is_set};
BEHAVIOUR(poll) = {.poll = POLL_TEST, .found = poll_flag_is_set};

static void prepare_cancel(struct call *call)
{
	(void)call;
	request_cancel_was_called = true;
}

static void prepare_free(struct call *call)
{
	MPI_Request handle = call->requests ? argument_request(call, 0) : MPI_REQUEST_NULL;
	struct request *request = request_claim(&request_table, MAP_KEY(handle));
	if (request) {
		request_abandon(request, handle);
		request_discard(request);
	}
}

BEHAVIOUR(cancel) = {.prepare = prepare_cancel};
BEHAVIOUR(request_free) = {.prepare = prepare_free};
