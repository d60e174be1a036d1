/* freeze.h: stops the program's other threads at its exit. The program's static objects have been destroyed by then,
 * and without the tracer's delay the threads would be gone.
 *
 * A thread is never stopped within a hold (hold.h), but may be stopped while it has malloc's lock or any other of
 * libc's. */
#ifndef RUNTIME_CORE_SYSTEM_FREEZE_H
#define RUNTIME_CORE_SYSTEM_FREEZE_H

/* Finding the threads takes time, and so may what must precede it. Meanwhile this stops a thread that would crash. If
 * freeze_threads does not follow within seconds, the crash takes its course. */
void freeze_on_crash(void);

void freeze_threads(void);

/* The threads stay frozen for one more second, in which the process normally ends. Then they go on, in case the rest of
 * exit waits for one of them or for a lock that one holds. */
void freeze_end(void);

#endif
