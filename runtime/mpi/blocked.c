#include "runtime/mpi/blocked.h"

#include "runtime/mpi/doubt.h"

struct blocked {
	struct blocked *next;
	struct spool_doubt doubt; /* as it is settled */
	bool is_listed, in_doubt;
};

static THREAD_LOCAL struct blocked own[2]; /* the receive and the send */
static struct blocked *first;
static _Atomic unsigned listed;

/* Under the lock. */
static void unlist(struct blocked *blocked)
{
	if (!blocked->is_listed)
		return;
	struct blocked **link = &first;
	while (*link != blocked)
		link = &(*link)->next;
	*link = blocked->next;
	blocked->is_listed = false;
	atomic_store_explicit(&listed, listed - 1, memory_order_relaxed);
}

void blocked_begin(const struct call *call, enum spool_operation direction)
{
	if (!call->framed || !call->communicator)
		return;
	bool sends = direction == OP_SEND;
	const struct side *side = sends ? &call->send : &call->receive;
	struct blocked *blocked = &own[sends];
	world_lock();
	unlist(blocked); /* an error handler may have jumped out of the last call */
	*blocked = (struct blocked){
		first,
		{spool_word(OP_DOUBT, sends ? DOUBT_SEND : 0, doubt_peer(call->communicator, side->peer)),
	         call->communicator->key, call->order, doubt_tag(side->tag)},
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

void blocked_end(const struct call *call)
{
	if (!call->framed)
		return;
	unlist_own(NULL);
	for (struct blocked *blocked = own; blocked < own + 2; blocked++) {
		if (blocked->in_doubt)
			doubt_record(blocked->doubt);
		blocked->in_doubt = false;
	}
}

static bool could_precede(const struct spool_doubt *call, enum spool_operation direction, const struct message_end *end)
{
	uint32_t peer = spool_high(call->head);
	return (spool_argument(call->head) == DOUBT_SEND) == (direction == OP_SEND) && call->order < end->order &&
	       call->communicator == end->communicator && (peer == SPOOL_ANY || peer == end->peer) &&
	       (call->tag == SPOOL_ANY || call->tag == (uint32_t)end->tag);
}

void blocked_overtake(struct thread *thread, enum spool_operation direction, struct message_end end)
{
	unsigned own_count = (unsigned)own[0].is_listed + own[1].is_listed;
	if (atomic_load_explicit(&listed, memory_order_relaxed) == own_count || thread->mode != MODE_TRACE)
		return;
	world_lock();
	for (struct blocked *blocked = first; blocked; blocked = blocked->next) {
		if (blocked->in_doubt || !could_precede(&blocked->doubt, direction, &end))
			continue;
		struct spool_doubt raised = blocked->doubt;
		raised.head |= spool_word(0, DOUBT_RAISED, 0);
		thread_append(thread, &raised, sizeof raised / 8);
		blocked->in_doubt = true;
	}
	world_unlock();
}

/* A thread may be cancelled in such a call. */
__attribute__((constructor)) static void observe(void)
{
	static struct observer observer = {.thread_end = unlist_own};
	process_observe(&observer);
}
