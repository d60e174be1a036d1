/* message.h: records sends and receives, which the merge pairs by their order of posting.
 *
 * One that the trace hides must still be counted, or all later ones would get the wrong partners. Shown ones have even
 * orders. All hidden ones between two shown ones share the odd order between them, and go into the tally. */
#ifndef RUNTIME_MPI_MESSAGES_MESSAGE_H
#define RUNTIME_MPI_MESSAGES_MESSAGE_H

#include "runtime/mpi/common/details.h"
#include "runtime/mpi/common/world.h"

/* Whether the tally, in which one record stands for thousands, holds counts that are not in the spool yet. */
MODULE_LOCAL extern _Atomic bool message_tally_is_due;

__attribute__((cold)) void message_tally_write(void);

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

/* Call before any end that the trace shows, or a kill might lose the counts that it depends on. */
HOT_INLINE void message_write_counts(void)
{
	if (UNLIKELY(atomic_load_explicit(&message_tally_is_due, memory_order_relaxed)))
		message_tally_write();
}

/* Records an end in full, after any that are among the details of `call`, which may be NULL. The thread must not be
 * acquired. */
void message_record(struct mpi_call *call, enum spool_operation direction, struct message_end *end);

#endif
