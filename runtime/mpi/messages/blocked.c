#include "runtime/mpi/messages/blocked.h"

#include "runtime/mpi/messages/uncertain.h"

struct blocked_call {
	struct blocked_call *next;
	struct spool_uncertain mark; /* the record that clears the mark */
	bool is_listed, is_uncertain;
};

static THREAD_LOCAL struct blocked_call own[2]; /* the receive and the send */
static struct blocked_call *first;
static _Atomic unsigned listed;

/* Under the lock. */
static void unlist(struct blocked_call *blocked)
{
	if (!blocked->is_listed)
		return;
	struct blocked_call **link = &first;
	while (*link != blocked)
		link = &(*link)->next;
	*link = blocked->next;
	blocked->is_listed = false;
	atomic_store_explicit(&listed, listed - 1, memory_order_relaxed);
}

void blocked_begin(const struct mpi_call *call, enum spool_operation direction)
{
	if (!call->framed || !call->communicator)
		return;
	bool sends = direction == OP_SEND;
	const struct mpi_side *side = sends ? &call->send : &call->receive;
	struct blocked_call *blocked = &own[sends];
	world_lock();
	unlist(blocked); /* an error handler may have jumped out of the last call */
	*blocked = (struct blocked_call){
		first,
		{spool_word(OP_UNCERTAIN, sends ? UNCERTAIN_SEND : 0, uncertain_peer(call->communicator, side->peer)),
	         call->communicator->key, call->order, uncertain_tag(side->tag)},
		.is_listed = true};
	first = blocked;
	atomic_store_explicit(&listed, listed + 1, memory_order_relaxed);
	world_unlock();
}

static void unlist_own(struct thread *thread)
{
	(void)thread;
	if (!own[0].is_listed && !own[1].is_listed)
		return;
	world_lock();
	unlist(&own[0]);
	unlist(&own[1]);
	world_unlock();
}

void blocked_end(const struct mpi_call *call)
{
	if (!call->framed)
		return;
	unlist_own(NULL);
	for (struct blocked_call *blocked = own; blocked < own + 2; blocked++) {
		if (blocked->is_uncertain)
			uncertain_record(blocked->mark);
		blocked->is_uncertain = false;
	}
}

static bool could_precede(const struct spool_uncertain *call, enum spool_operation direction,
                          const struct message_end *end)
{
	uint32_t peer = spool_high(call->head);
	return (spool_argument(call->head) == UNCERTAIN_SEND) == (direction == OP_SEND) && call->order < end->order &&
	       call->communicator == end->communicator && (peer == SPOOL_ANY || peer == end->peer) &&
	       (call->tag == SPOOL_ANY || call->tag == (uint32_t)end->tag);
}

void blocked_overtake(struct thread *thread, enum spool_operation direction, struct message_end end)
{
	unsigned own_count = (unsigned)own[0].is_listed + own[1].is_listed;
	if (atomic_load_explicit(&listed, memory_order_relaxed) == own_count || !row_keeps_messages(thread))
		return;
	world_lock();
	for (struct blocked_call *blocked = first; blocked; blocked = blocked->next) {
		if (blocked->is_uncertain || !could_precede(&blocked->mark, direction, &end))
			continue;
		struct spool_uncertain raised = blocked->mark;
		raised.head |= spool_word(0, UNCERTAIN_OPEN, 0);
		thread_append(thread, &raised, sizeof raised / 8);
		blocked->is_uncertain = true;
	}
	world_unlock();
}

/* A thread may be cancelled in such a call. */
OBSERVER(.thread_end = unlist_own)
