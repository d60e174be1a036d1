/* freeze.h: stops the program's other threads at its exit. Its objects have been destroyed by then, and the threads
 * would be gone if the tracer did not delay the end.
 *
 * A thread is never stopped within a hold (lock.h), but may be within malloc or any other lock of the C library. */
#ifndef RUNTIME_CORE_SYSTEM_FREEZE_H
#define RUNTIME_CORE_SYSTEM_FREEZE_H

void freeze_threads(void);

/* They stay frozen for a second more, in which the process normally ends. If the rest of exit waits for one of them, or
 * for a lock that one holds, they then go on. */
void freeze_end(void);

#endif
