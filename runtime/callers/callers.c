/* callers.c: several levels of TRACECC_CALLERS at MPI calls. */
#include "runtime/callers/hooks.h"

#include "runtime/common/stack.h"
#include "runtime/core/process/process.h"

static uint32_t depth;

static void record(struct thread *thread, const void *caller)
{
	if (thread->paused || recording_mutes(MUTED_CALLERS))
		return;
	uint32_t type = TYPE_CALLER + depth - 1;
	struct stack_frame frame = FRAME_OF_CALLER;
	stack_skip_to(&frame, (uintptr_t)caller, type);
	stack_record(thread, &frame, depth, type);
}

__attribute__((constructor)) static void start(void)
{
	static struct observer observer = {.thread_begin = stack_begin, .thread_end = stack_end};
	depth = process_settings()->callers;
	callers_hook = record;
	observer_add(&observer);
}
