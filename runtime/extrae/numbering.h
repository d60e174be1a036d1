/* numbering.h: a runtime's own numbers and names for its threads and its processes, which Extrae calls tasks. */
#ifndef RUNTIME_EXTRAE_NUMBERING_H
#define RUNTIME_EXTRAE_NUMBERING_H

#include "runtime/core/record/thread.h"

/* Whether the program has given a function that numbers threads or tasks. */
extern _Atomic bool numbering_is_given;

/* Asks those functions, and gives the process and the thread's row their places. The thread must not be acquired. */
void numbering_follow(void);

/* Tells readers that the row is there to run virtual threads, so that its idle time counts as a loss. */
void numbering_mark_worker(struct thread *row, uint64_t ticks);

/* thread_acquire_for(RECORD_USER), on the row that the runtime has in mind. */
HOT_INLINE struct thread *numbering_acquire(void)
{
	if (UNLIKELY(numbering_is_given))
		numbering_follow();
	return thread_acquire_for(RECORD_USER);
}

#endif
