/* child.h: runs work in a child process, so that a crash or a hang in it cannot harm the program. For the end of a
 * process; call it within a hold (hold.h) and on a stack of the tracer's (own_stack.h). */
#ifndef RUNTIME_CORE_SYSTEM_CHILD_H
#define RUNTIME_CORE_SYSTEM_CHILD_H

#include <stdbool.h>

/* Runs `work` in a child that shares our memory until it calls exec, and waits for the child. False if the child could
 * not start, was killed, or ended with a status other than 0. A signal that asks our process to end kills the child
 * soon after. */
bool child_run(int (*work)(void *context), void *context);

/* Whether malloc would return. It hangs if exit was called by a signal handler that interrupted malloc, or if a frozen
 * thread holds malloc's lock. */
bool child_can_allocate(void);

#endif
