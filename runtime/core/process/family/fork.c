#include "runtime/core/process/family/fork.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "runtime/core/files/paths.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/record/background.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/say.h"

#define UNTRACED "a process that the program forked goes on working, and is not traced"

/* Shared by a process and all that descend from it by fork. `forks` and `arrivals` count the untraced children, before
 * the fork and after it. */
static struct fork_family {
	_Atomic uint32_t forks, arrivals;
	_Atomic pid_t youngest;
	_Atomic bool has_worked, has_said_untraced, has_said_traced;
} * _Atomic family;

static enum { ORIGINAL, TRACED_CHILD, UNTRACED_CHILD } role;

/* No other thread was changing the tracer's memory at a fork. */
static bool is_intact = true;

/* A window's background thread does not survive a fork, and tracerun traces only one process. */
static bool child_can_be_traced(void)
{
	return recording_phase == PHASE_READY && !this_process.has_joined &&
	       recording_settings.window.kind == WINDOW_ALL && !preload_declines;
}

static void before_fork(void)
{
	int error = errno;
	if (!family && recording_phase != PHASE_STOPPED) {
		void *shared = mmap(NULL, sizeof *family, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
		if (shared != MAP_FAILED &&
		    !atomic_compare_exchange_strong(&family, &(struct fork_family *){NULL}, shared))
			munmap(shared, sizeof *family);
	}
	if (family && !child_can_be_traced())
		family->forks++;
	errno = error;
}

static void start_own_run(void)
{
	role = TRACED_CHILD;
	identity_start_run(clock_instant());
	if (paths.replaces)
		paths_tag_output("forked");
}

static void leave_spool_to_parent(void)
{
	bool parent_recorded = recording_phase != PHASE_STOPPED || role == UNTRACED_CHILD;
	recording_phase = PHASE_STOPPED;
	recording_is_finished = true;
	spool_forget();
	role = family && parent_recorded ? UNTRACED_CHILD : ORIGINAL;
	recording_ignored |= role == UNTRACED_CHILD ? ~(unsigned)(RECORD_USER | RECORD_OPENMP) : ~0U;
	if (role == UNTRACED_CHILD) {
		family->youngest = getpid();
		family->arrivals++;
	}
}

static void in_child(void)
{
	HOLD(NULL);
	thread_forget();
	background_forget();
	is_intact &= hold_reset_lock();
	if (is_intact && child_can_be_traced())
		start_own_run();
	else
		leave_spool_to_parent();
}

bool fork_adopt_child(void)
{
	if (is_intact && role == UNTRACED_CHILD && family->youngest == getpid())
		family->youngest = 0;
	if (is_intact)
		role = ORIGINAL;
	return is_intact;
}

/* Whether this child gives the warning. If no child can, the parent gives it at its own end. */
static bool speaks_for_family(_Atomic bool *has_said)
{
	return !this_process.id.rank && say_can_be_heard() && !atomic_exchange(has_said, true);
}

bool fork_admits_event(void)
{
	if (role == TRACED_CHILD && family && speaks_for_family(&family->has_said_traced))
		say("each process that the program forks has a trace of its own; if one ends by _exit, use: traceprv "
		    "merge");
	/* The return from fork itself may be an event. */
	if (role == UNTRACED_CHILD && !thread_hidden) {
		recording_ignored = ~0U;
		family->has_worked = true;
		if (speaks_for_family(&family->has_said_untraced))
			say(UNTRACED " (process %d).", getpid());
	}
	return role != UNTRACED_CHILD;
}

static bool runs_our_program(pid_t process)
{
	char path[32];
	struct stat ours, theirs;
	snprintf(path, sizeof path, "/proc/%d/exe", process);
	return stat(path, &theirs) == 0 && stat("/proc/self/exe", &ours) == 0 && ours.st_dev == theirs.st_dev &&
	       ours.st_ino == theirs.st_ino;
}

/* A daemon may not have begun its work yet, and will have no standard error when it does. */
static void report_children(void)
{
	if (!family || !(family->has_worked || family->forks > family->arrivals || runs_our_program(family->youngest)))
		return;
	definition_note(UNTRACED);
	if (!atomic_exchange(&family->has_said_untraced, true))
		say_once("fork", UNTRACED ".");
}

void fork_watch(void)
{
	static struct observer observer = {.finish = report_children};
	observer_add(&observer);
	pthread_atfork(before_fork, NULL, in_child);
}
