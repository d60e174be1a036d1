/* callers.c: TRACECC_CALLERS at MPI calls. One level is the return address, and needs no unwinding. */
#include "runtime/core/callers.h"

#include "runtime/callers/stack.h"
#include "runtime/core/code.h"

static uint32_t depth;

static void record(struct thread *thread, const void *caller)
{
	if (thread->paused || process_mutes(MUTED_CALLERS))
		return;
	uintptr_t addresses[MOST_CALLERS];
	addresses[0] = (uintptr_t)caller - 1;
	size_t count = 1 + stack_callers((uintptr_t)caller, addresses + 1, depth - 1);
	for (size_t i = 0; i < count; i++)
		thread_note(thread, code_id(TYPE_CALLER + depth - 1, (const void *)addresses[i]));
}

__attribute__((constructor)) static void start(void)
{
	depth = process_settings()->callers;
	callers_hook = depth ? record : NULL;
}
