#include "runtime/mpi/messages/last_send.h"

#include "runtime/mpi/messages/uncertain.h"

struct handle_map last_send_table;

static void record_send(const struct last_send *send, uint32_t flags)
{
	uncertain_record(
		(struct spool_uncertain){spool_word(OP_UNCERTAIN, UNCERTAIN_SEND | flags, (uint32_t)send->peer),
	                                 send->channel, send->order, (uint32_t)send->tag});
}

/* Sets `is_uncertain` of the handle's last send. Returns whether it changed, and if so gives a copy of the send. */
static bool mark_send(uint64_t handle, bool is_uncertain, struct last_send *copy)
{
	world_lock();
	struct last_send *last = handle_map_get(&last_send_table, handle);
	bool changes = last && last->peer >= 0 && last->is_uncertain != is_uncertain;
	if (changes) {
		last->is_uncertain = is_uncertain;
		*copy = *last;
	}
	world_unlock();
	return changes;
}

void last_send_cancel(uint64_t handle)
{
	struct last_send send;
	if (mark_send(handle, true, &send))
		record_send(&send, UNCERTAIN_OPEN);
}

bool last_send_is_cancelled(uint64_t handle)
{
	world_lock();
	const struct last_send *last = handle_map_get(&last_send_table, handle);
	bool cancelled = last && last->is_uncertain;
	world_unlock();
	return cancelled;
}

void last_send_end(uint64_t handle, enum send_outcome outcome)
{
	struct last_send send;
	if (!mark_send(handle, false, &send) || outcome == SEND_UNKNOWN)
		return;
	if (outcome == SEND_CANCELLED) {
		if (send.order & 1) /* the send is hidden, and only counted in the tally */
			return;
		record_send(&send, UNCERTAIN_VOID | UNCERTAIN_OPEN);
	}
	record_send(&send, 0);
}
