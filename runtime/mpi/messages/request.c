#include "runtime/mpi/messages/request.h"

#include "runtime/core/run/say.h"
#include "runtime/mpi/common/arguments.h"

struct handle_map request_table, request_messages;
_Atomic bool request_cancel_was_called;

struct handle_entry *request_spares;

struct mpi_request request_pending[2] = {
	{.order = UINT64_MAX, .earlier = &request_pending[0], .later = &request_pending[0]},
	{.order = UINT64_MAX, .earlier = &request_pending[1], .later = &request_pending[1]}};

_Atomic uint64_t request_last_merged_order;

/* The same for each channel (communicator, peer and tag), by a hash. */
static _Atomic uint64_t last_merged_orders[256];

/* A peer outside the world becomes a rank that no message has. */
static void write_mark(struct thread *thread, const struct mpi_request *request, uint32_t flags)
{
	uint32_t peer = request->peer == MPI_ANY_SOURCE
	                        ? SPOOL_ANY
	                        : (uint32_t)communicator_world_rank(request->communicator, request->peer) & INT32_MAX;
	struct spool_uncertain mark = {
		spool_word(OP_UNCERTAIN, flags | (request_sends(request) ? UNCERTAIN_SEND : 0), peer), request->channel,
		request->order, request->tag == MPI_ANY_TAG ? SPOOL_ANY : (uint32_t)request->tag};
	thread_append(thread, &mark, sizeof mark / 8);
}

static void mark(const struct mpi_request *request, uint32_t flags)
{
	struct thread *thread = thread_acquire();
	if (thread) {
		write_mark(thread, request, flags);
		thread_release(thread);
	}
}

void request_set_uncertain(struct mpi_request *request, bool is_uncertain)
{
	if (request->is_uncertain == is_uncertain)
		return;
	request->is_uncertain = is_uncertain;
	if (!is_uncertain)
		message_tally_write(); /* it may hold the send or receive that resolves the mark */
	mark(request, is_uncertain ? UNCERTAIN_OPEN : 0);
}

static __attribute__((noinline)) void mark_overtaken(struct mpi_request *ring, uint64_t order)
{
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	world_lock();
	for (struct mpi_request *first = ring->later; row_keeps_messages(thread) && first->order < order;) {
		struct mpi_request *next = first->later;
		write_mark(thread, first, UNCERTAIN_OPEN);
		first->is_uncertain = true;
		request_unlink(first);
		first = next;
	}
	world_unlock();
	thread_release(thread);
}

inline bool request_stop_waiting(struct mpi_request *request, bool shown)
{
	struct mpi_request *ring = &request_pending[request_sends(request)];
	world_lock();
	if (request->later)
		request_unlink(request);
	bool overtakes = ring->later->order < request->order;
	world_unlock();
	if (UNLIKELY(overtakes) && shown)
		mark_overtaken(ring, request->order);
	return overtakes;
}

/* Burst mode counts a channel's receives in one record, at the order of the first. That is right only while no shown
 * receive was posted among them. This amends a receive so that a switch of modes cannot give it the wrong partner. */
static __attribute__((noinline)) void keep_place(const struct mpi_request *receive, bool overtakes,
                                                 struct message_end *end)
{
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	bool shows = row_keeps_messages(thread);
	thread_release(thread);
	uint64_t channel = communicator_hash(end->communicator, (uint64_t)end->tag << 32 | end->peer);
	_Atomic uint64_t *last = &last_merged_orders[channel % (sizeof last_merged_orders / sizeof *last)];
	if (shows) {
		end->hidden |= end->order < *last;
	} else if (receive->is_uncertain) {
		/* The merge reads only the low half of a tag, so this gives the receive a record of its own. */
		end->tag |= (int64_t)(end->order % INT32_MAX + 1) << 32;
	} else if (overtakes) {
		*last = end->order > *last ? end->order : *last;
		if (end->order > request_last_merged_order)
			request_last_merged_order = end->order;
	}
}

static bool was_cancelled(const MPI_Status *status)
{
	int cancelled = 0;
	if (UNLIKELY(atomic_load_explicit(&request_cancel_was_called, memory_order_relaxed)))
		PMPI_Test_cancelled(status, &cancelled);
	return cancelled;
}

/* Gives a request its number. If threads are concurrent, the exit must come after that of the number's last user. */
static uint32_t give_number(struct mpi_call *call, struct mpi_request *request)
{
	request->number = request_number_take();
	if (UNLIKELY(world.concurrent) && call->details.due == DUE_EXIT)
		call->exit = clock_ticks();
	return request->number;
}

void request_post(struct mpi_call *call, struct mpi_request *request, uint32_t flags, bool is_kept)
{
	if (UNLIKELY(!call->linked || !request_has_peer(request)) || (is_kept && !give_number(call, request))) {
		call->key = 0;
		return;
	}
	if (request->kind != UNFINISHED_PROBE && !(flags & REQUEST_HAS_NO_ORDER)) {
		flags |= link_order(call, request->order);
		request->poster = call->row;
	}
	link_add_posting(call, request_posting(request, flags & SPOOL_MAX_ARGUMENT));
}

void request_record_send(struct mpi_call *call, struct mpi_request *send, bool at_entry)
{
	if (UNLIKELY(world.concurrent))
		request_stop_waiting(send, !call->hidden);
	int peer = communicator_world_rank(send->communicator, send->peer);
	if (LIKELY(call->linked && send->poster)) {
		message_write_counts();
		details_add(call, &(uint64_t){request_sent_word(at_entry)}, 1);
	} else if (peer >= 0) {
		message_record(call, OP_SEND,
		               &(struct message_end){.communicator = send->channel,
		                                     .order = send->order,
		                                     .logical = send->posted,
		                                     .physical = at_entry ? call->entry : call->exit,
		                                     .bytes = send->bytes,
		                                     .tag = send->tag,
		                                     .peer = (uint32_t)peer,
		                                     .hidden = call->hidden});
	}
}

/* The trace has a request as pending until this. `call` may be NULL. */
HOT_INLINE void finish(uint32_t number, struct mpi_call *call, bool is_shown)
{
	uint64_t word = request_finish_word(number, is_shown && call && call->linked);
	if (call)
		details_add(call, &word, 1);
	else
		link_write(&word, 1);
	request_number_free(number);
}

static __attribute__((noinline)) void write_receive(struct mpi_request *request, struct mpi_call *call,
                                                    struct message_end end, bool overtakes, bool is_exact)
{
	end.communicator = request->channel;
	end.order = request->order;
	end.logical = request->posted;
	end.physical = end.hidden ? request->posted : call->exit;
	if (overtakes || request->is_uncertain || end.order < request_last_merged_order)
		keep_place(request, overtakes, &end);
	if (is_exact)
		end.tag |= SPOOL_EXACT_SIZE;
	message_record(call, OP_RECEIVE, &end);
}

enum receive_outcome { OUTCOME_UNKNOWN, OUTCOME_KNOWN, OUTCOME_LINKED /* which also finishes the request */ };

HOT_INLINE enum receive_outcome record_outcome(struct mpi_request *request, struct mpi_call *call,
                                               const MPI_Status *status)
{
	bool hidden = !status || !call || call->hidden, overtakes = request_stop_waiting(request, !hidden);
	int source = request->peer, tag = request->tag;
	uint64_t bytes = SPOOL_SENDERS_BYTES;
	if (LIKELY(status && !request->statusless)) {
		if (was_cancelled(status))
			return OUTCOME_KNOWN;
		source = status->MPI_SOURCE;
		tag = status->MPI_TAG;
		bytes = request_bytes_received(status);
	} else if (request->cancelled) {
		return OUTCOME_UNKNOWN;
	}
	if (UNLIKELY(source == MPI_ANY_SOURCE || tag == MPI_ANY_TAG)) {
		if (status && request->statusless)
			say_once("isendrecv",
			         "this MPI does not tell what an MPI_Isendrecv with a wildcard received; its "
			         "message is left out, and so are later ones that it might have taken.");
		return OUTCOME_UNKNOWN;
	}
	int peer = communicator_world_rank(request->communicator, source);
	if (UNLIKELY(peer < 0))
		return OUTCOME_KNOWN;
	bool is_exact = !hidden && call->error == MPI_SUCCESS && !request->statusless;
	if (UNLIKELY(hidden || !call->linked || request->poster != call->row ||
	             request->order < atomic_load_explicit(&request_last_merged_order, memory_order_relaxed))) {
		write_receive(
			request, call,
			(struct message_end){.bytes = bytes, .tag = tag, .peer = (uint32_t)peer, .hidden = hidden},
			overtakes, is_exact);
		return OUTCOME_KNOWN;
	}
	message_write_counts();
	link_add_posting(call, request_received(request->number, peer, tag, bytes, is_exact));
	return OUTCOME_LINKED;
}

/* A send that was cancelled is void. If it is hidden, and so only counted in the tally, it stays uncertain. */
static bool send_is_known(const struct mpi_request *send, const MPI_Status *status)
{
	if (!status || !was_cancelled(status))
		return status || !send->cancelled;
	if (!(send->order & 1))
		mark(send, UNCERTAIN_VOID | UNCERTAIN_OPEN);
	return !(send->order & 1);
}

void request_complete(struct mpi_request *request, struct mpi_call *call, const MPI_Status *status)
{
	enum receive_outcome outcome = OUTCOME_KNOWN;
	if (request->kind == UNFINISHED_RECEIVE)
		outcome = record_outcome(request, call, status);
	else if (request_sends(request) && !send_is_known(request, status))
		outcome = OUTCOME_UNKNOWN;
	if (request->number && outcome == OUTCOME_LINKED)
		request_number_free(request->number);
	else if (request->number)
		finish(request->number, call, request->kind != UNFINISHED_RECEIVE);
	if (UNLIKELY(request->send_number))
		finish(request->send_number, call, true);
	if (UNLIKELY(request->is_uncertain == (outcome != OUTCOME_UNKNOWN))) {
		if (call)
			details_spill(call); /* the outcome must be in the spool before its mark is cleared */
		request_set_uncertain(request, outcome == OUTCOME_UNKNOWN);
	}
	request->active = request->is_uncertain = request->cancelled = false;
	request->number = request->send_number = 0;
	request->poster = NULL;
}

static void post_operation(struct mpi_call *call, struct mpi_request *request)
{
	request->active = true;
	if (call->linked && give_number(call, request))
		link_add_posting(call, link_posting(request->kind, request->number,
		                                    spool_envelope((uint32_t)request->peer, SPOOL_ANY), 0, NULL, 0));
}

/* Nothing is left to learn of an operation that was complete at once. */
static void keep_operation(struct mpi_call *call, enum unfinished kind, int rank)
{
	if (call->error != MPI_SUCCESS || !call->linked ||
	    HANDLE_KEY(argument_request(call, 0)) == world.completed_send)
		return;
	struct mpi_request *request = request_copy(&(struct mpi_request){.kind = (uint8_t)kind, .peer = rank});
	if (!request)
		return;
	post_operation(call, request);
	request_put_back(&request_table, HANDLE_KEY(argument_request(call, 0)), request);
}

void request_keep_collective(struct mpi_call *call)
{
	keep_operation(call, UNFINISHED_COLLECTIVE, -1);
}

void request_keep_other(struct mpi_call *call, int rank)
{
	keep_operation(call, UNFINISHED_OTHER, rank);
}

void request_keep_local(struct mpi_call *call)
{
	keep_operation(call, UNFINISHED_OTHER, -1);
}

void request_keep_persistent_collective(struct mpi_call *call, struct mpi_communicator *group)
{
	struct mpi_request *request = request_copy(&(struct mpi_request){
		.communicator = group, .kind = UNFINISHED_COLLECTIVE, .peer = -1, .persistent = true});
	if (request)
		request_put_back(&request_table, HANDLE_KEY(argument_request(call, 0)), request);
}

void request_start_collective(struct mpi_call *call, struct mpi_request *request)
{
	post_operation(call, request);
	link_member(call, request->communicator);
	if (call->linked)
		link_peers(call, &request->communicator->lists[LIST_SOURCES]);
}

void request_abandon(struct mpi_request *request, MPI_Request handle)
{
	if (!request->active)
		return;
	int complete = 0;
	MPI_Status status;
	if (request->kind <= UNFINISHED_RECEIVE &&
	    (request->peer == MPI_ANY_SOURCE || request->tag == MPI_ANY_TAG || request_cancel_was_called))
		PMPI_Request_get_status(handle, &complete, &status);
	request_complete(request, NULL, complete ? &status : NULL);
}

void request_forget(struct mpi_request *request)
{
	if (request->active)
		request_complete(request, NULL, NULL);
	request_discard(request);
}

/* No other thread is in MPI. A handle may be stale, so the library is not asked about any. */
void request_abandon_all(void)
{
	for (int matched = 0; matched < 2; matched++)
		HANDLE_MAP_EACH (entry, matched ? &request_messages : &request_table)
			if (((struct mpi_request *)entry)->active)
				request_complete((struct mpi_request *)entry, NULL, NULL);
}

bool request_took_message(int error)
{
	int class = MPI_SUCCESS;
	if (UNLIKELY(error != MPI_SUCCESS))
		PMPI_Error_class(error, &class);
	return class == MPI_SUCCESS || class == MPI_ERR_TRUNCATE;
}
