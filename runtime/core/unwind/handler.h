/* handler.h: whether the calling thread is within a signal handler. */
#ifndef RUNTIME_CORE_UNWIND_HANDLER_H
#define RUNTIME_CORE_UNWIND_HANDLER_H

#include <stdbool.h>

#include "runtime/core/api.h"

/* Looks for the kernel's signal frame among the callers. If the stack cannot be walked to its end, it answers whether a
 * signal that has a handler is blocked. Safe in a handler; it keeps errno. */
bool handler_is_running(void) CORE_API(handler_is_running);

#endif
