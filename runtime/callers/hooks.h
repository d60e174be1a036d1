/* hooks.h: TRACECC_CALLERS, for the sources whose calls it applies to. Without that setting, this does nothing. */
#ifndef RUNTIME_CALLERS_HOOKS_H
#define RUNTIME_CALLERS_HOOKS_H

#include "runtime/core/process/plugins.h"
#include "runtime/core/record/thread.h"

/* Adds the call stack to the acquired thread's last timed event. `caller` is the return address in the program. */
HOT_INLINE void callers_record(struct thread *thread, const void *caller)
{
	if (UNLIKELY(callers_hook))
		callers_hook(thread, caller);
}

#endif
