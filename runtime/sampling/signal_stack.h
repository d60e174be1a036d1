/* signal_stack.h: an alternate stack for the calling thread's samples. The stack that a sample interrupts may be a small
 * fiber's, or nearly full. */
#ifndef RUNTIME_SAMPLING_SIGNAL_STACK_H
#define RUNTIME_SAMPLING_SIGNAL_STACK_H

#include <signal.h>
#include <stdbool.h>

/* Gives the thread one, unless it has the program's. False if it is left without a stack that is large enough. */
bool signal_stack_begin(void);
void signal_stack_end(void);

/* Whether a signal fits on a stack that the program sets. */
bool signal_stack_suffices(const stack_t *stack);

/* In a handler: whether it runs on our stack, which has room for all of the tracer's work. */
bool signal_stack_is_in_use(void);

/* A handler's return restores the alternate stack of its start. Call this in one that began the stack. */
void signal_stack_keep(ucontext_t *context);

#endif
