/* repeated_waits.c: the short way (common/repeat.h) of the waits of completion.c. */
#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/repeat.h"
#include "runtime/mpi/common/repeat_kinds.h"
#include "runtime/mpi/messages/request.h"

HOT_INLINE void watch(struct mpi_call *call)
{
	call->handles = call->few_handles;
	call->claimed = call->few_claimed;
	call->watch_count = call->request_count;
	argument_need_status(call);
}

HOT_INLINE struct mpi_request *request_with(MPI_Request handle)
{
	return HANDLE_KEY(handle) == world.completed_send ? NULL : handle_map_get(&request_table, HANDLE_KEY(handle));
}

/* The key gives the entry's first words. The others name the requests. */
bool repeat_begin_wait(struct mpi_call *call, uint64_t key)
{
	const struct repeated_call *repeat = repeat_find(call, key);
	if (UNLIKELY(!repeat) || UNLIKELY(call->request_count > CALL_FEW_REQUESTS) || UNLIKELY(!call->requests))
		return false;
	uint64_t hash = repeat->entry_hash;
	for (int i = 0; i < call->request_count; i++) {
		call->few_handles[i] = argument_request(call, i);
		const struct mpi_request *request = call->few_claimed[i] = request_with(call->few_handles[i]);
		if (request && LIKELY(request->number))
			hash = details_hash_word(hash, spool_word(OP_AWAIT, 0, request->number));
	}
	uint32_t id = details_known_id(hash);
	if (UNLIKELY(!id) || !repeat_enter(call, repeat, id))
		return false;
	watch(call);
	return true;
}

bool repeat_begin_waitany(struct mpi_call *call, uint64_t key)
{
	const struct repeated_call *repeat = repeat_find(call, key);
	if (UNLIKELY(!repeat) || UNLIKELY(call->request_count > CALL_FEW_HANDLES) || UNLIKELY(!call->requests))
		return false;
	argument_copy_requests(call, call->few_handles);
	if (!repeat_enter(call, repeat, repeat->entry))
		return false;
	watch(call);
	return true;
}

/* The exit of a call that has a status for each of the requests, of which any may be NULL. */
HOT_INLINE bool end(struct mpi_call *call, struct mpi_request *const *requests, int count, uint64_t ticks)
{
	const struct mpi_request *oldest = request_pending[false].later;
	uint64_t hash = DETAILS_NONE;
	for (int i = 0; i < count; i++) {
		const struct mpi_request *request = requests[i];
		MPI_Status space;
		if (!request)
			continue;
		if (UNLIKELY(!request->number) || UNLIKELY(request->send_number))
			return false;
		if (request->kind != UNFINISHED_RECEIVE) {
			hash = details_hash_word(hash, request_finish_word(request->number, true));
			continue;
		}
		if (UNLIKELY(request != oldest) || UNLIKELY(request->poster != call->row) ||
		    UNLIKELY(request->statusless) ||
		    !request_hash_received(&hash, request->communicator, request->order, request->number,
		                           argument_status(call, i, &space)))
			return false;
		oldest = request->later;
	}
	if (!(hash == DETAILS_NONE ? repeat_leave(call->repeat, 0, ticks)
	                           : repeat_leave_with(call->repeat, hash, ticks)))
		return false;
	for (int i = 0; i < count; i++)
		if (requests[i])
			request_retire(requests[i]);
	return true;
}

bool repeat_end_wait(struct mpi_call *call)
{
	uint64_t ticks = clock_counter();
	return repeat_may_leave(call) && !request_outcomes_need_care() &&
	       end(call, call->few_claimed, call->watch_count, ticks);
}

bool repeat_end_waitany(struct mpi_call *call)
{
	uint64_t ticks = clock_counter();
	int index = argument_index(call, 0);
	if (!repeat_may_leave(call) || request_outcomes_need_care() ||
	    UNLIKELY(index < 0 || index >= call->watch_count))
		return false;
	struct mpi_request *request = request_with(call->few_handles[index]);
	return end(call, &request, 1, ticks);
}
