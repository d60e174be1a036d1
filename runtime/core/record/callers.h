/* callers.h: TRACECC_CALLERS, for the sources whose calls it applies to. Without that setting, this does nothing. */
#ifndef RUNTIME_CORE_RECORD_CALLERS_H
#define RUNTIME_CORE_RECORD_CALLERS_H

#include "runtime/core/record/thread.h"

/* Set by the module, when it is loaded. */
extern void (*callers_hook)(struct thread *thread, const void *caller) CORE_API(callers_hook);

/* Adds the call stack to the acquired thread's last timed event. `caller` is the return address in the program. */
HOT_INLINE void callers_record(struct thread *thread, const void *caller)
{
	if (UNLIKELY(callers_hook))
		callers_hook(thread, caller);
}

#endif
