#include "runtime/mpi/messages/uncertain.h"

#include "runtime/mpi/messages/message_tally.h"

void uncertain_record(struct spool_uncertain mark)
{
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	/* The send or receive that resolves the mark may still be in the tally. */
	if (message_tally_is_due && !(spool_argument(mark.head) & UNCERTAIN_OPEN))
		message_tally_write(thread);
	thread_append(thread, &mark, sizeof mark / 8);
	thread_release(thread);
}
