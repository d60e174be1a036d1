#include "runtime/core/process/exit.h"

#include <unistd.h>

#include "runtime/core/process/job.h"
#include "runtime/core/process/merging.h"
#include "runtime/core/process/process.h"
#include "runtime/core/process/streams.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/system/freeze.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/own_stack.h"
#include "runtime/core/system/signals.h"

/* The signals that flushing a stream may raise. */
#define SIGNALS_OF_WRITES (SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ))

int __cxa_atexit(void (*handler)(void *argument), void *argument, void *library);

/* A child of vfork or clone has the parent's variables but another process ID. */
static bool job_is_open(void)
{
	return !recording_is_finished && this_process.id.pid == (uint32_t)getpid();
}

static void leave(void *is_exit)
{
	observer_finish_all();
	struct hold hold;
	hold_begin(&hold);
	merging_distrust_program();
	bool freezes = is_exit && process_has_begun();
	if (freezes)
		freeze_threads();
	job_leave();
	if (freezes) {
		/* Discard the signals that came meanwhile: an untraced program would have ended before them. */
		while (signals_take(SIGNALS_ALL & ~SIGNALS_OF_WRITES, 0))
			;
		freeze_end();
	}
	hold_end(&hold);
}

void exit_before_exec(void)
{
	if (job_is_open())
		own_stack_run(leave, NULL);
}

static void finish(void *unused)
{
	(void)unused;
	if (!job_is_open())
		return;
	int error = errno;
	uint64_t blocked = signals_block(SIGNALS_OF_WRITES);
	streams_flush_c();
	own_stack_run(leave, &(bool){true});
	errno = error;
	signals_restore(blocked);
}

/* Destructors are run by an exit handler, and a handler that is added meanwhile runs next. So `finish` comes after the
 * program's handlers, and after the destructors of all its libraries, which may yet call MPI_Finalize. */
__attribute__((destructor(101))) static void await_last_destructor(void)
{
	if (job_is_open() && __cxa_atexit(finish, NULL, NULL) != 0)
		finish(NULL);
}
