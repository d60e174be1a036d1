#include "runtime/mpi/messages/uncertain.h"

#include "runtime/mpi/messages/message_tally.h"

void uncertain_record(struct spool_uncertain doubt)
{
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	/* The end that settles it may be waiting there. */
	if (message_tally_is_due && !(spool_argument(doubt.head) & UNCERTAIN_OPEN))
		message_tally_write(thread);
	thread_append(thread, &doubt, sizeof doubt / 8);
	thread_release(thread);
}
