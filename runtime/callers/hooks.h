/* hooks.h: TRACECC_CALLERS, for the sources whose calls it applies to. One level is the return address, and needs
 * neither unwinding nor the plug-in. All need the thread acquired; `caller` is the return address in the program. */
#ifndef RUNTIME_CALLERS_HOOKS_H
#define RUNTIME_CALLERS_HOOKS_H

#include "runtime/core/code/code.h"
#include "runtime/core/process/plugins.h"
#include "runtime/core/record/thread.h"

/* The definition to note for the call site; 0 if callers are off, or if callers_record_stack gives it. */
HOT_INLINE uint32_t callers_site(const struct thread *thread, const void *caller)
{
	if (UNLIKELY(!callers_are_sites || thread->paused || !row_keeps_calls(thread) ||
	             recording_mutes(MUTED_CALLERS)))
		return 0;
	return code_id(TYPE_CALLER, (const char *)caller - 1);
}

/* Adds a call stack of several levels to the last timed event. */
HOT_INLINE void callers_record_stack(struct thread *thread, const void *caller)
{
	if (UNLIKELY(callers_hook))
		callers_hook(thread, caller);
}

/* Adds whichever of the two is wanted. */
static inline void callers_record(struct thread *thread, const void *caller)
{
	uint32_t site = callers_site(thread, caller);
	if (site)
		thread_note(thread, site);
	callers_record_stack(thread, caller);
}

#endif
