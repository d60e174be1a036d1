#include "runtime/core/process/exit.h"

#include <sys/auxv.h>
#include <unistd.h>

#include "runtime/core/files/spool.h"
#include "runtime/core/process/job.h"
#include "runtime/core/process/merging.h"
#include "runtime/core/process/process.h"
#include "runtime/core/process/streams.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/system/freeze.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/own_stack.h"
#include "runtime/core/system/signals.h"
#include "runtime/core/unwind/image.h"

/* The signals that flushing a stream may raise. */
#define SIGNALS_OF_WRITES (SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ))

int __cxa_atexit(void (*handler)(void *argument), void *argument, void *library);

enum { GUARDS = 16, NAP_NS = 1000000 };

static _Atomic pid_t leaving_thread;
static _Atomic bool has_left;

/* A child of vfork or clone has the parent's variables but another process ID. */
static bool job_is_open(void)
{
	return (leaving_thread ? !has_left : !recording_is_finished || merging_deferred) &&
	       this_process.id.pid == (uint32_t)getpid();
}

/* The program's objects are gone, so its other threads must stop as soon as they can. */
static void leave(void *freezes)
{
	observer_finish_before_freeze();
	HOLD(NULL);
	if (freezes)
		freeze_threads();
	observer_finish_all();
	job_leave();
	if (freezes) {
		/* Discard the signals that came meanwhile: an untraced program would have ended before them. */
		while (signals_take(SIGNALS_ALL & ~SIGNALS_OF_WRITES, 0))
			;
		freeze_end();
	}
	has_left = true;
}

void exit_before_exec(void)
{
	if (job_is_open() && atomic_compare_exchange_strong(&leaving_thread, &(pid_t){0}, gettid()))
		own_stack_run(leave, NULL);
}

void exit_discard(void)
{
	HOLD(&core_lock);
	recording_is_finished = true;
	recording_stop(CUT_STOPPED);
	spool_discard();
}

/* It is public, so that an unused copy of the core (observer.h) registers the handler of the copy in use. */
void exit_finish(void *unused) CORE_API(exit_finish);

void exit_finish(void *unused)
{
	(void)unused;
	if (!job_is_open() || leaving_thread == gettid())
		return;
	int error = errno;
	/* Another thread that calls exit must find a handler too, or it would end the process. This one takes the place
	 * of the running one, so it needs no memory. */
	__cxa_atexit(exit_finish, NULL, NULL);
	if (!atomic_compare_exchange_strong(&leaving_thread, &(pid_t){0}, gettid())) {
		while (!has_left)
			SYSTEM_CALL(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS});
		return;
	}
	uint64_t blocked = signals_block(SIGNALS_OF_WRITES);
	streams_flush_c();
	bool freezes = rows_first;
	if (freezes)
		freeze_on_crash();
	own_stack_run(leave, freezes ? &freezes : NULL);
	errno = error;
	signals_restore(blocked);
}

void exit_guard(void)
{
	static bool is_guarded;
	for (int i = 0; !is_guarded && getauxval(AT_BASE) && i < GUARDS; i++)
		__cxa_atexit(exit_finish, NULL, NULL);
	is_guarded = true;
}

/* The constructors of an executable, and of a library that dlopen loads, come too late. */
__attribute__((constructor(101))) static void guard_from_library(void)
{
	struct image image;
	if (image_find((const void *)leave, &image) && *image.name && image_is_permanent(&image))
		exit_guard();
}

/* Destructors are run by an exit handler, and a handler that is added meanwhile runs next. So exit_finish comes after the
 * program's handlers, and after the destructors of all its libraries, which may yet call MPI_Finalize. */
__attribute__((destructor(101))) static void await_last_destructor(void)
{
	if (job_is_open() && __cxa_atexit(exit_finish, NULL, NULL) != 0)
		exit_finish(NULL);
}
