/* block.h: the slow path of recording: a new time base, a full block, a pause. For the row's own thread. */
#ifndef RUNTIME_CORE_RECORD_BLOCK_H
#define RUNTIME_CORE_RECORD_BLOCK_H

#include "runtime/core/record/thread.h"

/* Writes a timed event and nothing else, whether recording is paused or not. Returns its time. */
uint64_t block_put(struct thread *thread, enum spool_operation operation, uint32_t argument, uint64_t ticks);

/* Opens or shuts the fast path, as suits the thread's `paused` and `observed`. */
void block_set_limit(struct thread *thread);

/* Tells the observers of the event that was just written, if the row is observed and not paused. */
void block_tell_observers(struct thread *thread, uint64_t ticks, enum boundary kind);

/* Starts the block anew, once its words have been taken. */
void block_reset(struct thread *thread);

/* What writing blocks has cost so far, in ticks a word; 0 before the first. Needs the lock. */
double block_write_cost(void);

#endif
