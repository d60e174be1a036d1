/* child.h: work in a child process, so that nothing that befalls it befalls the program. For the end of a process, within
 * a hold (lock.h) and on a stack of the tracer's (aside.h). */
#ifndef RUNTIME_CORE_SYSTEM_CHILD_H
#define RUNTIME_CORE_SYSTEM_CHILD_H

#include <stdbool.h>

/* Runs `work` in a child that shares our memory until it calls exec, and waits for its end. Returns false if it could not
 * start, was killed, or gave a status other than 0. A signal that asks the process to end kills the child soon after. */
bool child_run(int (*work)(void *context), void *context);

/* Whether malloc returns. It does not if exit was called by a handler that interrupted it, or a frozen thread is in it. */
bool child_can_allocate(void);

#endif
