/* bare_thread.h: threads that the C library does not know. pthread_create calls malloc, which an event may have
 * interrupted, and would put a serial program's malloc, stdio and shared_ptr on their slower, locking paths.
 *
 * Such a thread has no thread-local storage, so no errno and no holds. It calls only SYSTEM_CALL, and its file is built
 * with BARE_THREAD_OPTIONS. It takes no signal, and never keeps the process alive. */
#ifndef RUNTIME_CORE_SYSTEM_BARE_THREAD_H
#define RUNTIME_CORE_SYSTEM_BARE_THREAD_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/core/api.h"

/* The thread has 64 KiB of stack, and ends when `run` returns. Safe in a signal handler. */
bool bare_thread_start(int (*run)(void *argument), void *argument) CORE_API(bare_thread_start);

/* Sleeps for `ns`, which is above 0. False, at once, after bare_thread_dismiss: the thread must end. */
bool bare_thread_sleep(uint64_t ns) CORE_API(bare_thread_sleep);
void bare_thread_dismiss(void);

/* How many are running, and the CPU time that they have used. */
long bare_thread_count(void);
uint64_t bare_thread_cpu_ns(void) CORE_API(bare_thread_cpu_ns);

/* In a forked child, which has none of them. */
void bare_thread_forget(void);

#endif
