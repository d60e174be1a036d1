#include "runtime/mpi/request.h"

#include "runtime/core/process/say.h"
#include "runtime/mpi/doubt.h"

struct map request_table, request_messages;
_Atomic bool request_cancel_was_called;

struct map_entry *request_spares;

bool request_was_cancelled(const MPI_Status *status)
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

/* Returns whether it is known what the receive took. */
HOT_INLINE bool record_outcome(const struct request *request, const struct call *call, const MPI_Status *status,
                               bool hidden, bool overtakes)
{
	int source = request->peer, tag = request->tag;
	uint64_t bytes = SPOOL_SENDERS_BYTES;
	if (LIKELY(status && !request->statusless)) {
		if (request_was_cancelled(status))
			return true;
		source = status->MPI_SOURCE;
		tag = status->MPI_TAG;
		bytes = bytes_received(status);
	} else if (request->cancelled) {
		return false;
	}
	if (UNLIKELY(source == MPI_ANY_SOURCE || tag == MPI_ANY_TAG)) {
		if (status && request->statusless)
			say_once("isendrecv",
			         "this MPI does not tell what an MPI_Isendrecv with a wildcard received; its "
			         "message is left out, and so are later ones that it might have taken.");
		return false;
	}
	int peer = communicator_world_rank(request->communicator, source);
	if (UNLIKELY(peer < 0))
		return true;
	struct message_end end = {.communicator = request->channel,
	                          .order = request->order,
	                          .logical = request->posted,
	                          .physical = hidden ? request->posted : call->exit,
	                          .bytes = bytes,
	                          .tag = tag,
	                          .peer = (uint32_t)peer,
	                          .hidden = hidden};
	if (UNLIKELY(overtakes || request->in_doubt ||
	             end.order < atomic_load_explicit(&doubt_last_merged_order, memory_order_relaxed))) {
		struct message_end copy = end; /* lets the other stay in registers */
		doubt_keep_place(request, overtakes, &copy);
		end.tag = copy.tag;
		end.hidden = copy.hidden;
	}
	message_record(OP_RECEIVE, &end);
	return true;
}

void request_record_receive(struct request *request, const struct call *call, const MPI_Status *status)
{
	bool hidden = !status || !call || call->hidden;
	bool overtakes = doubt_end_waiting(request, !hidden);
	bool is_known = record_outcome(request, call, status, hidden, overtakes);
	if (UNLIKELY(request->in_doubt == is_known))
		doubt_set(request, !is_known);
	request->active = request->in_doubt = request->cancelled = false;
}

void request_abandon(struct request *request, MPI_Request handle)
{
	if (!request->active)
		return;
	int complete = 0;
	MPI_Status status;
	if (request->peer == MPI_ANY_SOURCE || request->tag == MPI_ANY_TAG || request_cancel_was_called)
		PMPI_Request_get_status(handle, &complete, &status);
	request_record_receive(request, NULL, complete ? &status : NULL);
}

static void count_if_active(struct map_entry *entry, void *unused)
{
	(void)unused;
	if (((struct request *)entry)->active)
		request_record_receive((struct request *)entry, NULL, NULL);
}

void request_forget(struct request *request)
{
	count_if_active(&request->entry, NULL);
	request_discard(request);
}

/* No other thread is in MPI. A handle may be stale, so the library is not asked about any. */
void request_abandon_all(void)
{
	map_for_each(&request_table, count_if_active, NULL);
	map_for_each(&request_messages, count_if_active, NULL);
}

bool request_took_message(int error)
{
	int class = MPI_SUCCESS;
	if (UNLIKELY(error != MPI_SUCCESS))
		PMPI_Error_class(error, &class);
	return class == MPI_SUCCESS || class == MPI_ERR_TRUNCATE;
}
