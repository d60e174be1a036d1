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

HOT_INLINE struct mpi_request request_of(const struct mpi_call *call, const struct mpi_side *side, uint64_t posted)
{
	return (struct mpi_request){.communicator = call->communicator,
	                            .channel = call->communicator->key,
	                            .order = call->order,
	                            .posted = posted,
	                            .peer = side->peer,
	                            .tag = side->tag};
}

HOT_INLINE struct mpi_request send_of(const struct mpi_call *call)
{
	struct mpi_request send = request_of(call, &call->send, call->entry);
	send.sends = true;
	send.bytes = (uint64_t)argument_bytes(call, &call->send, 0);
	return send;
}

HOT_INLINE void record_send(const struct mpi_call *call, uint64_t physical)
{
	struct mpi_request send = send_of(call);
	request_record_send(&send, call->hidden, physical);
}

/* Lets other threads see a blocking send or receive, which they may overtake. */
static __attribute__((noinline)) void block(struct mpi_call *call, bool sends)
{
	call->blocked[sends] = NULL;
	if (!call->communicator)
		return;
	struct mpi_request request = request_of(call, sends ? &call->send : &call->receive, call->entry);
	request.sends = sends;
	request.communicator = communicator_hold(call->comm);
	if ((call->blocked[sends] = request_copy(&request)))
		request_await(call->blocked[sends]);
}

/* Call once the outcome is recorded. */
static __attribute__((noinline)) void unblock(struct mpi_request *request)
{
	if (!request)
		return;
	request_stop_waiting(request, false);
	request_set_uncertain(request, false);
	request_discard(request);
}

static void prepare_send(struct mpi_call *call)
{
	post(call);
	if (UNLIKELY(world.concurrent))
		block(call, true);
}

static void prepare_recv(struct mpi_call *call)
{
	post(call);
	argument_need_status(call);
	if (UNLIKELY(world.concurrent))
		block(call, false);
}

static void prepare_sendrecv(struct mpi_call *call)
{
	prepare_recv(call);
	if (UNLIKELY(world.concurrent))
		block(call, true);
}

/* For a blocking receive. After an error, a Fortran binding may not have copied the status. */
static void record_receive(const struct mpi_call *call, struct mpi_request *receive)
{
	MPI_Status space;
	bool has_status = call->error == MPI_SUCCESS || !call->binding->fortran;
	request_complete(receive, call, has_status ? argument_status(call, 0, &space) : NULL);
}

/* Hands the call's hold on the communicator to the request. */
HOT_INLINE void keep_in(struct mpi_call *call, struct handle_map *table, uint64_t handle,
                        const struct mpi_request *request)
{
	struct mpi_request *copy = request_copy(request);
	if (UNLIKELY(!copy))
		return;
	call->communicator = NULL;
	if (copy->active && !copy->sends)
		request_await(copy);
	request_put_back(table, handle, copy);
}

/* Nothing is left to learn of a request with MPI_PROC_NULL, or of a send that was complete at once. */
HOT_INLINE void keep(struct mpi_call *call, const struct mpi_request *request)
{
	uint64_t handle = HANDLE_KEY(argument_request(call, 0));
	if (request->peer != MPI_PROC_NULL && !(request->sends && handle == world.completed_send))
		keep_in(call, &request_table, handle, request);
}

static void conclude_send(struct mpi_call *call)
{
	if (LIKELY(succeeded(call)))
		record_send(call, call->exit);
	if (UNLIKELY(world.concurrent))
		unblock(call->blocked[true]);
}

static void conclude_isend(struct mpi_call *call)
{
	if (!succeeded(call))
		return;
	struct mpi_request send = send_of(call);
	request_record_send(&send, call->hidden, call->exit);
	send.active = true;
	keep(call, &send);
}

static void conclude_recv(struct mpi_call *call)
{
	if (LIKELY(call->communicator && request_took_message(call->error))) {
		struct mpi_request receive = request_of(call, &call->receive, call->entry);
		record_receive(call, &receive);
	}
	if (UNLIKELY(world.concurrent))
		unblock(call->blocked[false]);
}

static void conclude_sendrecv(struct mpi_call *call)
{
	if (LIKELY(call->communicator && request_took_message(call->error)))
		record_send(call, call->entry);
	if (UNLIKELY(world.concurrent))
		unblock(call->blocked[true]);
	conclude_recv(call);
}

static void conclude_irecv(struct mpi_call *call)
{
	if (!succeeded(call))
		return;
	struct mpi_request receive = request_of(call, &call->receive, call->exit);
	receive.active = true;
	keep(call, &receive);
}

BEHAVIOUR(send) = {.prepare = prepare_send, .conclude = conclude_send};
BEHAVIOUR(isend) = {.prepare = post, .conclude = conclude_isend};
BEHAVIOUR(recv) = {.prepare = prepare_recv, .conclude = conclude_recv};
BEHAVIOUR(sendrecv) = {.prepare = prepare_sendrecv, .conclude = conclude_sendrecv};
BEHAVIOUR(irecv) = {.prepare = post, .conclude = conclude_irecv};

static void conclude_isendrecv(struct mpi_call *call)
{
	if (!succeeded(call))
		return;
	record_send(call, call->exit);
	struct mpi_request receive = request_of(call, &call->receive, call->exit);
	receive.active = true;
	/* MPICH gives this request the status of an earlier one. */
	receive.statusless = !IS_OPEN_MPI;
	keep(call, &receive);
}

BEHAVIOUR(isendrecv) = {.prepare = post, .conclude = conclude_isendrecv};

static void keep_persistent(struct mpi_call *call, bool sends, bool partitioned)
{
	if (!succeeded(call))
		return;
	struct mpi_request request = sends ? send_of(call) : request_of(call, &call->receive, 0);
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
	BEHAVIOUR(name) = {.prepare = post, .conclude = conclude_##name}

PERSISTENT(send_init, true, false);
PERSISTENT(recv_init, false, false);
PERSISTENT(psend_init, true, true);
PERSISTENT(precv_init, false, true);

static void conclude_start(struct mpi_call *call)
{
	for (int i = 0; call->error == MPI_SUCCESS && i < call->request_count; i++) {
		uint64_t handle = HANDLE_KEY(argument_request(call, i));
		struct mpi_request *request = request_claim(&request_table, handle);
		if (!request)
			continue;
		if (UNLIKELY(request->active)) /* it completed where no wrapper saw it */
			request_complete(request, NULL, NULL);
		request->order = message_next_order(call->hidden);
		request->posted = call->entry;
		request->active = true;
		if (request->sends)
			request_record_send(request, call->hidden, call->entry);
		else
			request_await(request);
		request_put_back(&request_table, handle, request);
	}
}

BEHAVIOUR(start) = {.conclude = conclude_start};

static void prepare_probe(struct mpi_call *call)
{
	communicator_hold_for(call);
	argument_need_status(call);
}

/* A matching probe decides which message is received, so it takes the order. The receive only fetches the data. */
static void keep_matched(struct mpi_call *call)
{
	if (!succeeded(call) || (call->behaviour->poll && !argument_flag(call)) || call->receive.peer == MPI_PROC_NULL)
		return;
	MPI_Status space;
	const MPI_Status *status = argument_status(call, 0, &space);
	call->order = message_next_order(call->hidden);
	struct mpi_request receive =
		request_of(call, &(struct mpi_side){.peer = status->MPI_SOURCE, .tag = status->MPI_TAG}, 0);
	receive.active = true;
	keep_in(call, &request_messages, HANDLE_KEY(argument_message(call)), &receive);
}

static void claim_matched(struct mpi_call *call)
{
	call->matched_handle = call->message ? HANDLE_KEY(argument_message(call)) : 0;
	call->matched = request_claim(&request_messages, call->matched_handle);
}

static void prepare_mrecv(struct mpi_call *call)
{
	claim_matched(call);
	argument_need_status(call);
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
	call->matched->posted = call->exit;
	if (call->error == MPI_SUCCESS)
		request_put_back(&request_table, HANDLE_KEY(argument_request(call, 0)), call->matched);
	else
		request_put_back(&request_messages, call->matched_handle, call->matched);
}

BEHAVIOUR(iprobe) = {.poll = POLL_IPROBE, .found = poll_flag_is_set};
BEHAVIOUR(mprobe) = {.prepare = prepare_probe, .conclude = keep_matched};
BEHAVIOUR(improbe) = {
	.prepare = prepare_probe, .conclude = keep_matched, .poll = POLL_IMPROBE, .found = poll_flag_is_set};
BEHAVIOUR(mrecv) = {.prepare = prepare_mrecv, .conclude = conclude_mrecv};
BEHAVIOUR(imrecv) = {.prepare = claim_matched, .conclude = conclude_imrecv};
