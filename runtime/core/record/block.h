/* block.h: a row's block of words, on the slow path: a new time base, a full block, a change of mode. */
#ifndef RUNTIME_CORE_RECORD_BLOCK_H
#define RUNTIME_CORE_RECORD_BLOCK_H

#include <errno.h>

#include "runtime/core/record/mode.h"
#include "runtime/core/record/observer.h"
#include "runtime/core/system/hold.h"

/* The end of a block is kept for the start of the flush and its observers. */
enum { BLOCK_FLUSH_WORDS = 128 };

/* These are for the row's own thread. */

/* In words. */
HOT_INLINE size_t block_room(const struct thread *thread)
{
	return (size_t)(thread->slot.first + thread->mode->block_words - row_cursor(thread));
}

/* Writes a timed event and nothing else, whether recording is paused or not. Returns its time. */
uint64_t block_put(struct thread *thread, enum spool_operation operation, uint32_t argument, uint64_t ticks);

/* Empties the block. If the row shows that as a frame, `ticks` moves to its end. False if recording has stopped. */
bool block_flush(struct thread *thread, uint64_t *ticks);

/* Opens or shuts the fast path, as suits the row's `paused` and `observed`. */
void block_set_limit(struct thread *thread);

/* Ends the row's mode at `ticks`, and starts an empty block in `rows_mode`. False if recording has stopped. */
bool block_change_mode(struct thread *thread, uint64_t ticks);

/* Tells the observers of the event that was just written, if the row is observed and not paused. */
HOT_INLINE void block_tell_observers(struct thread *thread, uint64_t ticks, enum boundary kind)
{
	if (!thread->observed || thread->paused)
		return;
	int error = errno;
	FOR_EACH_OBSERVER (observer)
		if (observer->boundary)
			observer->boundary(thread, ticks, kind);
	errno = error;
}

/* Any thread may call the rest. */

/* Hands the words so far to the row's mode, and leaves them in the block. */
void block_catch_up(struct thread *thread);

/* Likewise once recording has stopped, and ends the row. False if the spool refused the words. */
bool block_finish(struct thread *thread);

/* Keeps other threads from taking the row's words. Take it before the core's lock, never after. */
static inline pthread_mutex_t *block_lock(const struct thread *thread)
{
	return ROW_DATA(thread, ROW_DATA_BLOCK_LOCK, pthread_mutex_t);
}

#endif
