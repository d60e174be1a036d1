/* repeated_posts.c: the short way (common/repeat.h) of the sends and receives of point_to_point.c. */
#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/repeat.h"
#include "runtime/mpi/common/repeat_kinds.h"
#include "runtime/mpi/messages/request.h"

/* The call's posting must take the row's next order. A blocking call is posted with its entry. */
HOT_INLINE bool begin(struct mpi_call *call, uint64_t key, bool blocks)
{
	const struct repeated_call *repeat = repeat_find(call, key);
	uint64_t last = atomic_load_explicit(&world.last_order, memory_order_relaxed);
	if (UNLIKELY(!repeat) || UNLIKELY(link_memory.order != last) || !repeat_enter(call, repeat, repeat->entry))
		return false;
	atomic_store_explicit(&world.last_order, call->order = last + 2, memory_order_relaxed);
	if (blocks)
		link_memory.order = call->order;
	repeat_hold(repeat);
	return true;
}

bool repeat_begin_send(struct mpi_call *call, uint64_t key)
{
	return begin(call, key, true);
}

bool repeat_begin_recv(struct mpi_call *call, uint64_t key)
{
	if (!begin(call, key, true))
		return false;
	argument_need_status(call);
	return true;
}

bool repeat_begin_immediate(struct mpi_call *call, uint64_t key)
{
	return begin(call, key, false);
}

HOT_INLINE bool end_blocking(struct mpi_call *call, bool sends, bool receives)
{
	uint64_t ticks = clock_counter();
	const struct repeated_call *repeat = call->repeat;
	uint64_t hash = sends ? details_hash_word(DETAILS_NONE, request_sent_word(receives)) : DETAILS_NONE;
	MPI_Status space;
	if (!repeat_may_leave(call) || request_outcomes_need_care() ||
	    (receives &&
	     (UNLIKELY(request_pending[false].later->order < call->order) ||
	      !request_hash_received(&hash, repeat->communicator, call->order, 0, argument_status(call, 0, &space)))) ||
	    !repeat_leave_with(repeat, hash, ticks))
		return false;
	communicator_release(repeat->communicator);
	return true;
}

bool repeat_end_send(struct mpi_call *call)
{
	return end_blocking(call, true, false);
}

bool repeat_end_recv(struct mpi_call *call)
{
	return end_blocking(call, false, true);
}

bool repeat_end_sendrecv(struct mpi_call *call)
{
	return end_blocking(call, true, true);
}

HOT_INLINE struct mpi_request request_of(const struct repeated_call *repeat, bool sends, uint32_t number)
{
	const struct repeat_side *side = sends ? &repeat->send : &repeat->receive;
	return (struct mpi_request){.communicator = repeat->communicator,
	                            .channel = repeat->communicator->key,
	                            .bytes = sends ? repeat->bytes : 0,
	                            .number = number,
	                            .kind = sends ? UNFINISHED_SEND : UNFINISHED_RECEIVE,
	                            .peer = side->peer,
	                            .tag = side->tag,
	                            .active = true};
}

/* False if an exit with this number has no ID. */
static __attribute__((noinline)) bool find_exit(struct repeated_call *repeat, bool sends, uint32_t number)
{
	struct mpi_request request = request_of(repeat, sends, number);
	uint64_t hash = link_hash_posting(DETAILS_NONE,
	                                  request_posting(&request, POST_NEXT_ORDER | (sends ? POST_AT_ENTRY : 0)));
	repeat->number = number;
	repeat->exit = request_has_peer(&request)
	                       ? details_known_id(sends ? details_hash_word(hash, request_sent_word(false)) : hash)
	                       : 0;
	return repeat->exit;
}

/* A send that was complete at once needs no request. */
HOT_INLINE bool end_immediate(struct mpi_call *call, bool sends)
{
	uint64_t ticks = clock_counter(), handle = HANDLE_KEY(argument_request(call, 0));
	struct repeated_call *repeat = call->repeat;
	bool is_kept = !sends || handle != world.completed_send;
	uint32_t number = is_kept ? request_number_next() : 0;
	if (!repeat_may_leave(call) || (sends && request_outcomes_need_care()) || (is_kept && UNLIKELY(!number)) ||
	    (UNLIKELY(number != repeat->number || !repeat->exit) && !find_exit(repeat, sends, number)) ||
	    !repeat_leave(repeat, repeat->exit, ticks))
		return false;
	link_memory.order = call->order;
	if (is_kept) {
		struct mpi_request request = request_of(repeat, sends, number);
		request.order = call->order;
		request.posted = sends ? call->entry : ticks;
		request.poster = call->row;
		request_number_take_low(number);
		if (LIKELY(request_keep_in(&request_table, handle, &request)))
			return true;
	}
	communicator_release(repeat->communicator);
	return true;
}

bool repeat_end_isend(struct mpi_call *call)
{
	return end_immediate(call, true);
}

bool repeat_end_irecv(struct mpi_call *call)
{
	return end_immediate(call, false);
}
