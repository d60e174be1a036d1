/* context.h: which task a thread runs, and where it was when it reached a point at which tasks may be switched.
 *
 * Frames nest on a row as its thread runs tasks within waits. Only an untied task breaks that order: it may go on
 * beneath another's frames or on another thread. Then its frames close where they were and open again where it is. */
#ifndef POMP2_CONTEXT_H
#define POMP2_CONTEXT_H

#include "runtime/core/record/thread.h"

/* Returns the bookmark for a point that the thread has reached, before it opens the point's own frames. */
int64_t context_suspend(struct thread *thread);

/* Goes on from a bookmark, on any thread, and closes the frames opened since. Bookmark 0 does nothing. */
void context_resume(struct thread *thread, int64_t bookmark, uint64_t ticks);

/* Call before opening the frame of a task, implicit or explicit. */
void context_begin_task(struct thread *thread, bool untied, uint64_t ticks);
void context_end_task(struct thread *thread);

#endif
