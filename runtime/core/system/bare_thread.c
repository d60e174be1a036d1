#include "runtime/core/system/bare_thread.h"

#include <sched.h>
#include <sys/prctl.h>

#include "runtime/core/system/futex.h"
#include "runtime/core/system/pages.h"
#include "runtime/core/system/signals.h"

enum {
	MOST_THREADS = 8,
	STACK_BYTES = 64 << 10,
	THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
	               CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID,
};

int __clone(int (*run)(void *argument), void *stack_top, int flags, void *argument, ...);

static struct bare_thread {
	int (*run)(void *argument);
	void *argument;
	_Atomic pid_t id; /* the kernel clears it when the thread ends */
	_Atomic uint64_t final_cpu_ns;
} threads[MOST_THREADS];
static _Atomic unsigned started;
static _Atomic uint32_t are_dismissed;

static uint64_t cpu_ns_of(const struct bare_thread *thread)
{
	struct timespec used = {0};
	pid_t id = thread->id;
	return id && SYSTEM_CALL(SYS_clock_gettime, clock_of_thread(id), &used) == 0
	               ? (uint64_t)used.tv_sec * CLOCK_SECOND + (uint64_t)used.tv_nsec
	               : thread->final_cpu_ns;
}

static int run_named(void *context)
{
	struct bare_thread *thread = context;
	SYSTEM_CALL(SYS_prctl, PR_SET_NAME, "tracecc");
	thread->run(thread->argument);
	thread->final_cpu_ns = cpu_ns_of(thread);
	return 0;
}

bool bare_thread_start(int (*run)(void *argument), void *argument)
{
	unsigned index = started++;
	char *stack = index < MOST_THREADS ? pages_resize(NULL, STACK_BYTES) : NULL;
	if (!stack)
		return false;
	struct bare_thread *thread = &threads[index];
	*thread = (struct bare_thread){.run = run, .argument = argument};
	int error = errno;
	uint64_t blocked = signals_block(UINT64_MAX);
	bool runs = __clone(run_named, stack + STACK_BYTES, THREAD_FLAGS, thread, &thread->id, NULL, &thread->id) > 0;
	signals_restore(blocked);
	errno = error;
	return runs;
}

bool bare_thread_sleep(uint64_t ns)
{
	return futex_await(&are_dismissed, false, ns) != FUTEX_REFUSED && !are_dismissed;
}

void bare_thread_dismiss(void)
{
	are_dismissed = true;
	futex_wake_all(&are_dismissed);
}

long bare_thread_count(void)
{
	long count = 0;
	for (int i = 0; i < MOST_THREADS; i++)
		count += threads[i].id != 0;
	return count;
}

uint64_t bare_thread_cpu_ns(void)
{
	uint64_t sum = 0;
	for (int i = 0; i < MOST_THREADS; i++)
		sum += cpu_ns_of(&threads[i]);
	return sum;
}

void bare_thread_forget(void)
{
	for (int i = 0; i < MOST_THREADS; i++)
		threads[i] = (struct bare_thread){0};
	started = are_dismissed = 0;
}
