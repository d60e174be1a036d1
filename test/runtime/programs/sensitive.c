/* Does, while it computes, the things that a profiler's signal usually disturbs. The argument names one. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "work.h"

enum { WORK_MS = 200 };

static volatile sig_atomic_t signals;
static atomic_bool is_done;

static __attribute__((noinline)) void compute(void)
{
	BURN_MS(WORK_MS);
}

static void count(int number)
{
	signals += number > 0;
}

static int handles_all(void)
{
	for (int number = 1; number < NSIG; number++)
		signal(number, count);
	compute();
	return signals;
}

static int blocks_all(void)
{
	sigset_t set;
	sigfillset(&set);
	sigprocmask(SIG_BLOCK, &set, NULL);
	compute();
	return sigtimedwait(&set, NULL, &(struct timespec){0}) > 0;
}

/* Most of the time is the kernel's, in calls that are never restarted. */
static int sleeps(void)
{
	for (double end = cpu_ms() + WORK_MS; cpu_ms() < end;)
		if (nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL) != 0 || poll(NULL, 0, 0) != 0)
			return 1;
	compute();
	return 0;
}

static void *keep_computing(void *unused)
{
	while (!is_done)
		BURN_MS(1);
	return unused;
}

/* glibc signals every thread, and waits for each. */
static int changes_identity(void)
{
	pthread_t thread;
	int failures = pthread_create(&thread, NULL, keep_computing, NULL);
	for (int i = 0; i < 20; i++)
		failures += setuid(getuid()) != 0;
	compute();
	is_done = 1;
	return failures + pthread_join(thread, NULL);
}

/* The fiber has no room for a signal's frame. */
static int has_small_stack(void)
{
	static struct {
		char below[1 << 16], stack[512];
	} memory;
	ucontext_t caller, fiber;
	cpu_ms(); /* the loader's first look-up takes more stack */
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){.ss_sp = memory.stack, .ss_size = sizeof memory.stack};
	fiber.uc_link = &caller;
	makecontext(&fiber, compute, 0);
	swapcontext(&caller, &fiber);
	return memcmp(memory.below, memory.below + 1, sizeof memory.below - 1024) != 0;
}

static int has_signal_stack(size_t bytes)
{
	static char memory[1 << 16];
	size_t unused = sizeof memory - bytes;
	sigaltstack(&(stack_t){.ss_sp = memory + unused, .ss_size = bytes}, NULL);
	compute();
	return memcmp(memory, memory + 1, unused - 1) != 0;
}

/* One of the child's timers has the number of the parent's. */
static int forks(void)
{
	compute();
	if (fork() == 0) {
		timer_t timers[4];
		int failures = 0;
		for (int i = 0; i < 4; i++)
			timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_NONE}, &timers[i]);
		BURN_MS(30);
		for (int i = 0; i < 4; i++)
			failures += timer_delete(timers[i]) != 0;
		_exit(failures);
	}
	int status;
	return wait(&status) < 0 || status;
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";
	if (strcmp(name, "launches") == 0) {
		compute();
		return execv(argv[2], argv + 2);
	}
	return strcmp(name, "handles_all") == 0         ? handles_all()
	       : strcmp(name, "blocks_all") == 0        ? blocks_all()
	       : strcmp(name, "sleeps") == 0            ? sleeps()
	       : strcmp(name, "changes_identity") == 0  ? changes_identity()
	       : strcmp(name, "small_stack") == 0       ? has_small_stack()
	       : strcmp(name, "signal_stack") == 0      ? has_signal_stack(1 << 14)
	       : strcmp(name, "tiny_signal_stack") == 0 ? has_signal_stack(2048)
	       : strcmp(name, "forks") == 0             ? forks()
	                                                : 2;
}
