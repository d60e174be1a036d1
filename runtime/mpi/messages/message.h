/* message.h: records sends and receives, which the merge pairs by their order of posting.
 *
 * One that the trace hides must still be counted, or all later ones would get the wrong partners. Shown ones have even
 * orders. All hidden ones between two shown ones share the odd order between them, and go into the tally. */
#ifndef RUNTIME_MPI_MESSAGES_MESSAGE_H
#define RUNTIME_MPI_MESSAGES_MESSAGE_H

#include "runtime/core/record/thread.h"
#include "runtime/mpi/common/world.h"

/* Whether the tally, in which one record stands for thousands, holds counts that are not in the spool yet. */
extern _Atomic bool message_tally_is_due;

void message_tally_add(struct thread *thread, enum spool_operation direction, struct message_end *end);
void message_tally_write(void);

HOT_INLINE uint64_t message_next_order(bool hidden)
{
	if (world.concurrent && !hidden)
		return atomic_fetch_add_explicit(&world.last_order, 2, memory_order_relaxed) + 2;
	uint64_t last = atomic_load_explicit(&world.last_order, memory_order_relaxed);
	if (UNLIKELY(hidden))
		return last + 1;
	atomic_store_explicit(&world.last_order, last + 2, memory_order_relaxed);
	return last + 2;
}

/* The thread must not be acquired. */
HOT_INLINE void message_record(enum spool_operation direction, const struct message_end *end)
{
	if (UNLIKELY(atomic_load_explicit(&message_tally_is_due, memory_order_relaxed)) && !(end->order & 1))
		message_tally_write();
	struct thread *thread = thread_acquire();
	if (UNLIKELY(!thread))
		return;
	if (UNLIKELY(end->order & 1)) {
		struct message_end copy = *end; /* lets the caller's struct stay in registers */
		message_tally_add(thread, direction, &copy);
	} else {
		thread_message(thread, direction, end);
	}
	thread_release(thread);
}

#endif
