/* rows.h: the list of the process's rows. An ended thread's row is used again. Calls need the lock unless they say otherwise. */
#ifndef RUNTIME_CORE_RECORD_ROWS_H
#define RUNTIME_CORE_RECORD_ROWS_H

#include "runtime/core/record/mode.h"

/* The mode of new rows. Rows that exist change to it when they are next attended. */
extern const struct mode_operations *rows_mode;

/* The main thread's row, which is made first; NULL if there is none. Rows are never freed, so the list is read
 * without the lock. */
extern struct thread *_Atomic rows_first CORE_API(rows_first);

#define FOR_EACH_ROW(each) for (struct thread *each = rows_first; each; each = each->next)

/* Returns a row that is not in use, or NULL if none can be made. */
struct thread *rows_take(uint32_t order);
void rows_give_back(struct thread *thread);

/* Puts a row whose block is empty into `rows_mode`. */
void rows_set_mode(struct thread *thread);

/* Makes every row's thread call thread_attend before its next event. */
void rows_alert(void);

/* Doubles the room for frames. Only the row's own thread calls it. */
bool rows_grow_frames(struct thread *thread);

/* In a forked child: leaves all rows to the parent. */
void rows_forget(void);

#endif
