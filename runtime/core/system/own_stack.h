/* own_stack.h: for rare work that needs more stack than the program's thread or signal handler may have. */
#ifndef RUNTIME_CORE_SYSTEM_OWN_STACK_H
#define RUNTIME_CORE_SYSTEM_OWN_STACK_H

#include "runtime/core/api.h"

/* Calls `work` on a stack of the tracer's, with the default floating-point state. It keeps the program's floating-point
 * state and errno, never calls malloc, and costs a few system calls. */
void own_stack_run(void (*work)(void *context), void *context) CORE_API(aside_run);

#endif
