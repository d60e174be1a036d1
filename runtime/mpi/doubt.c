#include "runtime/mpi/doubt.h"

struct request doubt_awaited = {.order = UINT64_MAX, .earlier = &doubt_awaited, .later = &doubt_awaited};

struct map doubt_last_sends;

_Atomic uint64_t doubt_last_merged_order;

/* The same for each channel, by a hash. */
static _Atomic uint64_t last_merged_orders[256];

static struct spool_doubt doubt_of_receive(const struct request *receive, bool raised)
{
	uint32_t peer = doubt_peer(receive->communicator, receive->peer);
	return (struct spool_doubt){spool_word(OP_DOUBT, raised ? DOUBT_RAISED : 0, peer), receive->channel,
	                            receive->order, doubt_tag(receive->tag)};
}

void doubt_record(struct spool_doubt doubt)
{
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	/* The end that settles it may be waiting there. */
	if (message_tally_is_due && !(spool_argument(doubt.head) & DOUBT_RAISED))
		message_tally_write(thread);
	thread_append(thread, &doubt, sizeof doubt / 8);
	thread_release(thread);
}

void doubt_overtake(uint64_t order)
{
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	world_lock();
	for (struct request *first; thread->mode == MODE_TRACE && (first = doubt_awaited.later)->order < order;) {
		struct spool_doubt doubt = doubt_of_receive(first, true);
		thread_append(thread, &doubt, sizeof doubt / 8);
		first->in_doubt = true;
		doubt_unlink(first);
	}
	world_unlock();
	thread_release(thread);
}

/* Burst mode counts a channel's receives in one record, at the place of the first. That holds only while no receive that
 * is shown lies among them in the order of posting. */
void doubt_keep_place(const struct request *receive, bool overtakes, struct message_end *end)
{
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	bool shows = thread->mode == MODE_TRACE;
	thread_release(thread);
	uint64_t channel = hash_add(end->communicator, (uint64_t)end->tag << 32 | end->peer);
	_Atomic uint64_t *last = &last_merged_orders[channel % (sizeof last_merged_orders / sizeof *last)];
	if (shows) {
		end->hidden |= end->order < *last;
	} else if (receive->in_doubt) {
		/* The merge reads only the low half of a tag, so this gives the receive a record of its own. */
		end->tag |= (int64_t)(end->order % INT32_MAX + 1) << 32;
	} else if (overtakes) {
		*last = end->order > *last ? end->order : *last;
		if (end->order > doubt_last_merged_order)
			doubt_last_merged_order = end->order;
	}
}

void doubt_set(struct request *receive, bool in_doubt)
{
	receive->in_doubt = in_doubt;
	doubt_record(doubt_of_receive(receive, in_doubt));
}

static void record_send(const struct last_send *send, uint32_t flags)
{
	doubt_record((struct spool_doubt){spool_word(OP_DOUBT, DOUBT_SEND | flags, (uint32_t)send->peer), send->channel,
	                                  send->order, (uint32_t)send->tag});
}

/* Returns whether that changed anything, and then a copy of the send. */
static bool mark_send(uint64_t handle, bool in_doubt, struct last_send *copy)
{
	world_lock();
	struct last_send *last = map_get(&doubt_last_sends, handle);
	bool changes = last && last->peer >= 0 && last->in_doubt != in_doubt;
	if (changes) {
		last->in_doubt = in_doubt;
		*copy = *last;
	}
	world_unlock();
	return changes;
}

void doubt_cancel_send(uint64_t handle)
{
	struct last_send send;
	if (mark_send(handle, true, &send))
		record_send(&send, DOUBT_RAISED);
}

bool doubt_send_is_cancelled(uint64_t handle)
{
	world_lock();
	const struct last_send *last = map_get(&doubt_last_sends, handle);
	bool cancelled = last && last->in_doubt;
	world_unlock();
	return cancelled;
}

void doubt_end_send(uint64_t handle, enum send_outcome outcome)
{
	struct last_send send;
	if (!mark_send(handle, false, &send) || outcome == SEND_UNKNOWN)
		return;
	if (outcome == SEND_CANCELLED) {
		if (send.order & 1) /* it is hidden, and one of many in a tally */
			return;
		record_send(&send, DOUBT_VOID | DOUBT_RAISED);
	}
	record_send(&send, 0);
}
