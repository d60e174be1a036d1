#include "runtime/mpi/common/usual_call.h"

struct usual_site usual_sites[USUAL_SITES];
THREAD_LOCAL struct outermost_call call_outermost;
THREAD_LOCAL enum mpi_routine call_forwarded = ROUTINE_COUNT;

bool usual_enter_slowly(struct mpi_call *call)
{
	struct thread *thread = thread_acquire();
	if (!thread)
		return true;
	if (!call->behaviour->describe)
		usual_site_of(call->caller)->entry = details_known_id(&call->details);
	details_end_entry(thread, call);
	thread_release(thread);
	return true;
}

void usual_leave_slowly(struct mpi_call *call, struct thread *thread)
{
	if (!thread)
		return;
	details_write_exit(thread, call);
	thread->inside = 0;
	thread_release(thread);
}
