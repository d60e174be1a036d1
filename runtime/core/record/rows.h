/* rows.h: the process's rows, each with its slot. An ended thread's row is used again. All calls need the lock. */
#ifndef RUNTIME_CORE_RECORD_ROWS_H
#define RUNTIME_CORE_RECORD_ROWS_H

#include "runtime/core/record/thread.h"

/* Entries and marks stop this far from a block's end, so that what must follow them at once still fits. */
enum { BLOCK_SLACK_WORDS = 512 };

/* The first row that was made, which is the main thread's; the others follow through `next`. NULL if there is none. */
struct thread *rows_first(void);

/* The row after this one, or the first after NULL. This call takes the lock itself. */
struct thread *rows_next(const struct thread *thread) CORE_API(rows_next);

/* Returns a row that is not in use, or NULL if none can be made. */
struct thread *rows_take(uint32_t order);
void rows_give_back(struct thread *thread);

/* Appends the row's words that the events file lacks, if it is in detail. Any thread may call it. */
bool rows_spool(struct thread *thread, bool with_unwinding);

/* Appends words from elsewhere as the row's next. */
bool rows_spool_words(struct thread *thread, const uint64_t *words, size_t count, uint64_t unwind_ticks);

/* A thread that is idle through more pauses than this shows only the last of them. */
enum { REMEMBERED_SWITCHES = 256 };

/* The pauses and resumptions that a thread was too idle to notice, and the unwinding that is still due after them. */
struct missed_switches {
	uint64_t unwind_ticks;
	size_t count;
	uint64_t words[3 * REMEMBERED_SWITCHES];
};
struct missed_switches thread_missed_switches(const struct thread *thread);

/* After a row's last words: appends those. */
bool thread_spool_missed(struct thread *thread);

/* A helper, with no lock: spools all rows every few seconds, for a live file that would go down with its node. */
void rows_keep_draining(void);

/* Doubles the room for frames. Only the row's thread calls it, and needs no lock. */
bool rows_grow_frames(struct thread *thread);

#endif
