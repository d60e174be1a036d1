#include "runtime/core/exit.h"

#include <unistd.h>

#include "runtime/core/job.h"
#include "runtime/core/state.h"

/* A child of vfork or clone has the parent's state but not its number. */
void exit_before_exec(void)
{
	if (!state.finished && state.identity.pid == (uint32_t)getpid())
		job_leave();
}

/* After the program's own destructors. */
__attribute__((destructor(101))) static void finish_at_exit(void)
{
	exit_before_exec();
}
