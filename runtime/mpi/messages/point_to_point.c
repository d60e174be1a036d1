/* point_to_point.c: the calls that post sends and receives. */
#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/behaviour.h"
#include "runtime/mpi/messages/poll.h"
#include "runtime/mpi/messages/request.h"

/* The order is taken before the call: while it blocks, another thread may post a later one. */
static void post(struct mpi_call *call)
{
	communicator_hold_for(call);
	call->order = message_next_order(call->hidden);
}

HOT_INLINE bool succeeded(const struct mpi_call *call)
{
	return call->error == MPI_SUCCESS && call->communicator;
}

HOT_INLINE struct mpi_request request_of(const struct mpi_call *call, enum unfinished kind, uint64_t posted)
{
	const struct mpi_side *side = kind == UNFINISHED_SEND ? &call->send : &call->receive;
	return (struct mpi_request){.communicator = call->communicator,
	                            .channel = call->communicator->key,
	                            .order = call->order,
	                            .posted = posted,
	                            .bytes = kind == UNFINISHED_SEND ? call->bytes : 0,
	                            .kind = (uint8_t)kind,
	                            .peer = side->peer,
	                            .tag = side->tag};
}

static inline void post_send(struct mpi_call *call)
{
	post(call);
	call->bytes = (uint64_t)argument_bytes(call, &call->send, 0);
}

/* Lets other threads see a blocking send or receive, which they may overtake. */
static __attribute__((noinline)) void share(struct mpi_call *call, enum unfinished kind)
{
	struct mpi_request request = request_of(call, kind, 0), **shared = &call->blocked[kind == UNFINISHED_SEND];
	request.communicator = communicator_hold(call->comm);
	if ((*shared = request_copy(&request)))
		request_await(*shared);
}

/* A blocking send or receive is posted with the entry, so that the spool of a job that hangs has it. */
HOT_INLINE void block(struct mpi_call *call, enum unfinished kind, uint32_t flags)
{
	bool sends = kind == UNFINISHED_SEND;
	call->blocked[sends] = NULL;
	if (UNLIKELY(!call->communicator))
		return;
	struct mpi_request request = request_of(call, kind, 0);
	request_post(call, &request, flags | POST_AT_ENTRY, false);
	call->posters[sends] = request.poster;
	if (UNLIKELY(world.concurrent))
		share(call, kind);
}

/* Call once the outcome is recorded. */
static __attribute__((noinline)) void unblock(struct mpi_call *call, struct mpi_request *request)
{
	request_stop_waiting(request, false);
	if (request->is_uncertain)
		details_spill(call);
	request_set_uncertain(request, false);
	request_discard(request);
}

static void describe_send(struct mpi_call *call)
{
	post_send(call);
	block(call, UNFINISHED_SEND, 0);
}

static void describe_recv(struct mpi_call *call)
{
	post(call);
	argument_need_status(call);
	block(call, UNFINISHED_RECEIVE, 0);
}

static void describe_sendrecv(struct mpi_call *call)
{
	describe_send(call);
	argument_need_status(call);
	block(call, UNFINISHED_RECEIVE, call->communicator && call->posters[true] ? POST_HIDES_GROUP : 0);
}

/* For a blocking receive. After an error, a Fortran binding may not have copied the status. */
static void record_receive(struct mpi_call *call, struct mpi_request *receive)
{
	MPI_Status space;
	bool has_status = call->error == MPI_SUCCESS || !call->binding->fortran;
	request_complete(receive, call, has_status ? argument_status(call, 0, &space) : NULL);
}

/* Hands the call's hold on the communicator to the request. */
static void keep_in(struct mpi_call *call, struct handle_map *table, uint64_t handle, const struct mpi_request *request)
{
	if (request_keep_in(table, handle, request))
		call->communicator = NULL;
}

/* Nothing is left to learn of a request with MPI_PROC_NULL. */
HOT_INLINE void keep(struct mpi_call *call, const struct mpi_request *request)
{
	if (request->peer != MPI_PROC_NULL)
		keep_in(call, &request_table, HANDLE_KEY(argument_request(call, 0)), request);
}

HOT_INLINE void end_send(struct mpi_call *call, bool has_sent, bool at_entry)
{
	if (LIKELY(has_sent)) {
		struct mpi_request send = request_of(call, UNFINISHED_SEND, call->entry);
		send.poster = call->posters[true];
		request_record_send(call, &send, at_entry);
	}
	if (UNLIKELY(call->blocked[true]))
		unblock(call, call->blocked[true]);
}

static void conclude_send(struct mpi_call *call)
{
	end_send(call, succeeded(call), false);
}

static void conclude_recv(struct mpi_call *call)
{
	if (LIKELY(call->communicator && request_took_message(call->error))) {
		struct mpi_request receive = request_of(call, UNFINISHED_RECEIVE, call->entry);
		receive.poster = call->posters[false];
		record_receive(call, &receive);
	}
	if (UNLIKELY(call->blocked[false]))
		unblock(call, call->blocked[false]);
}

static void conclude_sendrecv(struct mpi_call *call)
{
	end_send(call, call->communicator && request_took_message(call->error), true);
	conclude_recv(call);
}

/* A send that was complete at once needs no request. */
static void conclude_isend(struct mpi_call *call)
{
	if (!succeeded(call))
		return;
	uint64_t handle = HANDLE_KEY(argument_request(call, 0));
	bool is_pending = handle != world.completed_send && call->send.peer != MPI_PROC_NULL;
	struct mpi_request send = request_of(call, UNFINISHED_SEND, call->entry);
	send.active = true;
	request_post(call, &send, POST_AT_ENTRY, is_pending);
	request_record_send(call, &send, false);
	if (is_pending)
		keep_in(call, &request_table, handle, &send);
}

static void conclude_irecv(struct mpi_call *call)
{
	if (!succeeded(call))
		return;
	struct mpi_request receive = request_of(call, UNFINISHED_RECEIVE, 0);
	receive.active = true;
	request_post(call, &receive, 0, true);
	receive.posted = call->exit;
	keep(call, &receive);
}

BEHAVIOUR(send) = {.describe = describe_send, .conclude = conclude_send};
BEHAVIOUR(isend) = {.prepare = post_send, .conclude = conclude_isend};
BEHAVIOUR(recv) = {.describe = describe_recv, .conclude = conclude_recv};
BEHAVIOUR(sendrecv) = {.describe = describe_sendrecv, .conclude = conclude_sendrecv};
BEHAVIOUR(irecv) = {.prepare = post, .conclude = conclude_irecv};

/* The request is that of the receive. It also carries the number of the send, which finishes with it. */
static void conclude_isendrecv(struct mpi_call *call)
{
	if (!succeeded(call))
		return;
	struct mpi_request send = request_of(call, UNFINISHED_SEND, call->entry);
	struct mpi_request receive = request_of(call, UNFINISHED_RECEIVE, 0);
	send.active = receive.active = true;
	receive.statusless = !IS_OPEN_MPI; /* MPICH gives this request the status of an earlier one */
	request_post(call, &send, POST_AT_ENTRY, true);
	request_record_send(call, &send, false);
	request_post(call, &receive, send.poster ? POST_HIDES_GROUP : 0, true);
	receive.posted = call->exit;
	receive.send_number = send.number;
	keep(call, receive.peer == MPI_PROC_NULL ? &send : &receive);
}

BEHAVIOUR(isendrecv) = {.prepare = post_send, .conclude = conclude_isendrecv};

static void keep_persistent(struct mpi_call *call, bool sends, bool partitioned)
{
	if (!succeeded(call))
		return;
	struct mpi_request request = request_of(call, sends ? UNFINISHED_SEND : UNFINISHED_RECEIVE, 0);
	request.persistent = true;
	if (partitioned) {
		/* Partitioned requests are paired once, in the order of their creation, and match no other message. */
		int peer = communicator_world_rank(call->communicator, request.peer);
		uint64_t route = communicator_hash((uint64_t)(sends ? world.rank : peer) << 32,
		                                   (uint32_t)(sends ? peer : world.rank));
		uint64_t pair = communicator_hash(communicator_hash(request.channel, route), (uint64_t)request.tag);
		request.channel = communicator_hash(pair, communicator_count(communicator_hash(pair, sends)));
		if (sends)
			request.bytes *= (uint64_t)call->partitions;
		request.statusless = true;
	}
	keep(call, &request);
}

#define PERSISTENT(name, sends, partitioned)               \
	static void conclude_##name(struct mpi_call *call) \
	{                                                  \
		keep_persistent(call, sends, partitioned); \
	}                                                  \
	BEHAVIOUR(name) = {.prepare = (sends) ? post_send : post, .conclude = conclude_##name}

PERSISTENT(send_init, true, false);
PERSISTENT(recv_init, false, false);
PERSISTENT(psend_init, true, true);
PERSISTENT(precv_init, false, true);

static void start_message(struct mpi_call *call, struct mpi_request *request)
{
	request->order = message_next_order(call->hidden);
	request->posted = call->entry;
	request->active = true;
	request_post(call, request, POST_AT_ENTRY | (request_sends(request) ? POST_SHOWS_PEER : POST_HIDES_GROUP),
	             true);
	if (request_sends(request))
		request_record_send(call, request, true);
	else
		request_await(request);
}

static void conclude_start(struct mpi_call *call)
{
	for (int i = 0; call->error == MPI_SUCCESS && i < call->request_count; i++) {
		uint64_t handle = HANDLE_KEY(argument_request(call, i));
		struct mpi_request *request = request_claim(&request_table, handle);
		if (!request)
			continue;
		if (UNLIKELY(request->active)) /* it completed where no wrapper saw it */
			request_complete(request, NULL, NULL);
		if (request->kind == UNFINISHED_COLLECTIVE)
			request_start_collective(call, request);
		else
			start_message(call, request);
		request_put_back(&request_table, handle, request);
	}
}

BEHAVIOUR(start) = {.conclude = conclude_start};

static void describe_probe(struct mpi_call *call)
{
	communicator_hold_for(call);
	argument_need_status(call);
	call->order = 0;
	if (!call->communicator)
		return;
	struct mpi_request probe = request_of(call, UNFINISHED_PROBE, 0);
	request_post(call, &probe, 0, false);
}

static void prepare_iprobe(struct mpi_call *call)
{
	argument_need_status(call);
}

/* Returns the status of the message that a probe has found, or NULL. */
static const MPI_Status *name_found(struct mpi_call *call, MPI_Status *space)
{
	if (call->error != MPI_SUCCESS || (call->behaviour->poll && !argument_flag(call)) ||
	    call->receive.peer == MPI_PROC_NULL)
		return NULL;
	if (call->behaviour->poll)
		communicator_hold_for(call);
	if (!call->communicator)
		return NULL;
	const MPI_Status *status = argument_status(call, 0, space);
	if (call->linked)
		link_found(call, call->communicator, status);
	return status;
}

static void conclude_probe(struct mpi_call *call)
{
	MPI_Status space;
	name_found(call, &space);
}

/* A matching probe decides which message is received, so it takes the order. The receive only fetches the data. */
static void keep_matched(struct mpi_call *call)
{
	MPI_Status space;
	const MPI_Status *status = name_found(call, &space);
	if (!status)
		return;
	call->order = message_next_order(call->hidden);
	struct mpi_request receive = request_of(call, UNFINISHED_RECEIVE, 0);
	receive.peer = status->MPI_SOURCE;
	receive.tag = status->MPI_TAG;
	receive.active = true;
	keep_in(call, &request_messages, HANDLE_KEY(argument_message(call)), &receive);
}

static void claim_matched(struct mpi_call *call)
{
	call->matched_handle = call->message ? HANDLE_KEY(argument_message(call)) : 0;
	call->matched = request_claim(&request_messages, call->matched_handle);
}

static void describe_mrecv(struct mpi_call *call)
{
	claim_matched(call);
	argument_need_status(call);
	if (call->matched)
		request_post(call, call->matched, REQUEST_HAS_NO_ORDER, false);
}

static void conclude_mrecv(struct mpi_call *call)
{
	if (!call->matched)
		return;
	if (!request_took_message(call->error)) {
		request_put_back(&request_messages, call->matched_handle, call->matched);
		return;
	}
	call->matched->posted = call->entry;
	record_receive(call, call->matched);
	request_discard(call->matched);
}

static void conclude_imrecv(struct mpi_call *call)
{
	if (!call->matched)
		return;
	if (call->error == MPI_SUCCESS)
		request_post(call, call->matched, REQUEST_HAS_NO_ORDER, true);
	call->matched->posted = call->exit;
	if (call->error == MPI_SUCCESS)
		request_put_back(&request_table, HANDLE_KEY(argument_request(call, 0)), call->matched);
	else
		request_put_back(&request_messages, call->matched_handle, call->matched);
}

BEHAVIOUR(probe) = {.describe = describe_probe, .conclude = conclude_probe};
BEHAVIOUR(iprobe) = {
	.prepare = prepare_iprobe, .conclude = conclude_probe, .poll = POLL_IPROBE, .found = poll_flag_is_set};
BEHAVIOUR(mprobe) = {.describe = describe_probe, .conclude = keep_matched};
BEHAVIOUR(improbe) = {
	.prepare = prepare_iprobe, .conclude = keep_matched, .poll = POLL_IMPROBE, .found = poll_flag_is_set};
BEHAVIOUR(mrecv) = {.describe = describe_mrecv, .conclude = conclude_mrecv};
BEHAVIOUR(imrecv) = {.prepare = claim_matched, .conclude = conclude_imrecv};
