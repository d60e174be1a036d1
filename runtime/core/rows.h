/* rows.h: the process's rows, each with its slot. An ended thread's row is used again. All calls need the lock. */
#ifndef RUNTIME_CORE_ROWS_H
#define RUNTIME_CORE_ROWS_H

#include "runtime/core/thread.h"

/* Entries and marks stop this far from a block's end, so that what must follow them at once still fits. */
enum { BLOCK_SLACK_WORDS = 512 };

/* The first row that was made, which is the main thread's; the others follow through `next`. NULL if there is none. */
struct thread *rows_first(void);

/* Returns a row that is not in use, or NULL if none can be made. */
struct thread *rows_take(uint32_t order);
void rows_give_back(struct thread *thread);

/* Appends the row's words that the events file lacks. Any thread may call it. */
bool rows_spool(struct thread *thread, bool with_unwinding);

/* Appends words from elsewhere as the row's next. */
bool rows_spool_words(struct thread *thread, const uint64_t *words, size_t count, uint64_t unwind_ticks);

/* After a row's last words: appends the pauses and resumptions that its thread was too idle to notice. */
bool thread_spool_missed(struct thread *thread);

/* Starts a thread that spools all rows every few seconds, for a live file that would go down with its node. */
void rows_start_draining(void);

/* Doubles the room for frames. Only the row's thread calls it, and needs no lock. */
bool rows_grow_frames(struct thread *thread);

#endif
