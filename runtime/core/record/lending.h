/* lending.h: moves a row to another thread, for a first thread that only starts the program's real one and waits for
 * it. Observers are not told, so it must not be used with counters or samples. */
#ifndef RUNTIME_CORE_RECORD_LENDING_H
#define RUNTIME_CORE_RECORD_LENDING_H

#include "runtime/core/record/row.h"

/* Returns the calling thread's row, or NULL. The thread then records nothing until it borrows one. */
struct thread *lending_give(void) CORE_API(lending_give);

/* The calling thread must have no row. The borrowed one does not end with it. */
void lending_borrow(struct thread *row) CORE_API(lending_borrow);

#endif
