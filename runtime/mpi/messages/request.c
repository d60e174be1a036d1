#include "runtime/mpi/messages/request.h"

#include "runtime/core/run/say.h"
#include "runtime/mpi/messages/uncertain.h"

struct handle_map request_table, request_messages;
_Atomic bool request_cancel_was_called;

struct handle_entry *request_spares;

struct mpi_request request_pending = {.order = UINT64_MAX, .earlier = &request_pending, .later = &request_pending};

/* The order of the latest receive that overtook another in burst mode. */
static _Atomic uint64_t last_merged_order;

/* The same for each channel (communicator, peer and tag), by a hash. */
static _Atomic uint64_t last_merged_orders[256];

static struct spool_uncertain uncertain_receive(const struct mpi_request *receive, bool raised)
{
	uint32_t peer = uncertain_peer(receive->communicator, receive->peer);
	return (struct spool_uncertain){spool_word(OP_UNCERTAIN, raised ? UNCERTAIN_OPEN : 0, peer), receive->channel,
	                                receive->order, uncertain_tag(receive->tag)};
}

/* Under the lock. */
static void unlink_pending(struct mpi_request *receive)
{
	receive->earlier->later = receive->later;
	receive->later->earlier = receive->earlier;
	receive->later = NULL;
}

static __attribute__((noinline)) void mark_overtaken(uint64_t order)
{
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	world_lock();
	for (struct mpi_request *first; row_keeps_messages(thread) && (first = request_pending.later)->order < order;) {
		struct spool_uncertain mark = uncertain_receive(first, true);
		thread_append(thread, &mark, sizeof mark / 8);
		first->is_uncertain = true;
		unlink_pending(first);
	}
	world_unlock();
	thread_release(thread);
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
		if (end->order > last_merged_order)
			last_merged_order = end->order;
	}
}

static __attribute__((noinline)) void set_uncertain(struct mpi_request *receive, bool is_uncertain)
{
	receive->is_uncertain = is_uncertain;
	uncertain_record(uncertain_receive(receive, is_uncertain));
}

/* Takes a receive out of the ring, so that no other thread changes its `is_uncertain`. Returns whether it overtakes an
 * earlier receive. */
HOT_INLINE bool end_waiting(struct mpi_request *receive, bool shown)
{
	world_lock();
	if (receive->later)
		unlink_pending(receive);
	bool overtakes = request_pending.later->order < receive->order;
	world_unlock();
	if (UNLIKELY(overtakes) && shown)
		mark_overtaken(receive->order);
	return overtakes;
}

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

/* Returns whether it is known which message the receive took. */
HOT_INLINE bool record_outcome(const struct mpi_request *request, const struct mpi_call *call, const MPI_Status *status,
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
	if (UNLIKELY(overtakes || request->is_uncertain ||
	             end.order < atomic_load_explicit(&last_merged_order, memory_order_relaxed))) {
		struct message_end copy = end; /* lets `end` stay in registers */
		keep_place(request, overtakes, &copy);
		end.tag = copy.tag;
		end.hidden = copy.hidden;
	}
	if (LIKELY(!hidden && call->error == MPI_SUCCESS && !request->statusless))
		end.tag |= SPOOL_EXACT_SIZE;
	message_record(OP_RECEIVE, &end);
	return true;
}

void request_record_receive(struct mpi_request *request, const struct mpi_call *call, const MPI_Status *status)
{
	bool hidden = !status || !call || call->hidden;
	bool overtakes = end_waiting(request, !hidden);
	bool is_known = record_outcome(request, call, status, hidden, overtakes);
	if (UNLIKELY(request->is_uncertain == is_known))
		set_uncertain(request, !is_known);
	request->active = request->is_uncertain = request->cancelled = false;
}

void request_abandon(struct mpi_request *request, MPI_Request handle)
{
	if (!request->active)
		return;
	int complete = 0;
	MPI_Status status;
	if (request->peer == MPI_ANY_SOURCE || request->tag == MPI_ANY_TAG || request_cancel_was_called)
		PMPI_Request_get_status(handle, &complete, &status);
	request_record_receive(request, NULL, complete ? &status : NULL);
}

static void count_if_active(struct handle_entry *entry, void *unused)
{
	(void)unused;
	if (((struct mpi_request *)entry)->active)
		request_record_receive((struct mpi_request *)entry, NULL, NULL);
}

void request_forget(struct mpi_request *request)
{
	count_if_active(&request->entry, NULL);
	request_discard(request);
}

/* No other thread is in MPI. A handle may be stale, so the library is not asked about any. */
void request_abandon_all(void)
{
	handle_map_for_each(&request_table, count_if_active, NULL);
	handle_map_for_each(&request_messages, count_if_active, NULL);
}

bool request_took_message(int error)
{
	int class = MPI_SUCCESS;
	if (UNLIKELY(error != MPI_SUCCESS))
		PMPI_Error_class(error, &class);
	return class == MPI_SUCCESS || class == MPI_ERR_TRUNCATE;
}
