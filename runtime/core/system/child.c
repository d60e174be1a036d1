#include "runtime/core/system/child.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "runtime/core/system/clock.h"
#include "runtime/core/system/signals.h"

enum {
	STACK_BYTES = 512 << 10,
	LOOK_NS = 10000000,
	/* A short merge may finish after a signal, since launchers repeat the signal that made the program exit. */
	GRACE_NS = 500000000,
	LONGEST_ALLOCATION_US = 500000,
	LOCKING_BYTES = 4096, /* more than the allocator's caches serve without a lock */
};

int __clone(int (*run)(void *argument), void *stack_top, int flags, void *argument, ...);

struct child_task {
	int (*work)(void *context);
	void *context;
	pid_t parent;
};

/* The child must not outlive the program, nor leave a core file among its results. */
static int run(void *argument)
{
	const struct child_task *task = argument;
	SYSTEM_CALL(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
	SYSTEM_CALL(SYS_prlimit64, 0, RLIMIT_CORE, &(struct rlimit){0});
	/* The program may have reached its soft limits on these. */
	static const __rlimit_resource_t resources[] = {RLIMIT_AS, RLIMIT_NOFILE};
	for (size_t i = 0; i < sizeof resources / sizeof *resources; i++) {
		struct rlimit limit;
		if (getrlimit(resources[i], &limit) == 0)
			SYSTEM_CALL(SYS_prlimit64, 0, resources[i], &((struct rlimit){limit.rlim_max, limit.rlim_max}));
	}
	return getppid() == task->parent ? task->work(task->context) : EXIT_FAILURE;
}

static uint64_t requests_to_end(void)
{
	static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
	uint64_t signals = 0;
	for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
		if (signals_exchange_action(numbers[i], NULL).handler != SIG_IGN)
			signals |= SIGNAL_BIT(numbers[i]);
	return signals;
}

bool child_run(int (*work)(void *context), void *context)
{
	_Alignas(64) char stack[STACK_BYTES];
	uint64_t requests = requests_to_end() & ~signals_pending(), deadline = UINT64_MAX;
	/* If the program ignores SIGCHLD, a child leaves no status. */
	struct signal_action programs = signals_exchange_action(SIGCHLD, &(struct signal_action){.handler = SIG_DFL});
	int status = -1, child = __clone(run, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD,
	                                 &(struct child_task){work, context, getpid()});

	while (child > 0 && SYSTEM_CALL(SYS_wait4, child, &status, WNOHANG) == 0) {
		signals_take(SIGNAL_BIT(SIGCHLD), LOOK_NS);
		if (deadline == UINT64_MAX && signals_pending() & requests)
			deadline = clock_kernel_ns() + GRACE_NS;
		if (clock_kernel_ns() > deadline)
			kill(child, SIGKILL);
	}
	signals_exchange_action(SIGCHLD, &programs);
	return status == 0;
}

/* The merge also calls localtime_r, which has a lock of its own. */
static int try_allocating(void *unused)
{
	(void)unused;
	signals_exchange_action(SIGALRM, &(struct signal_action){.handler = SIG_DFL});
	signals_restore(~SIGNAL_BIT(SIGALRM));
	SYSTEM_CALL(SYS_setitimer, ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = LONGEST_ALLOCATION_US});
	void *volatile memory = malloc(LOCKING_BYTES);
	free(memory);
	return !localtime_r(&(time_t){0}, &(struct tm){0});
}

bool child_can_allocate(void)
{
	return child_run(try_allocating, NULL);
}
