/* elsewhere.c: computes on a fiber's stack, and on a thread that blocks all signals. */
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <tracecc.h>
#include <ucontext.h>

static volatile int sink;

__attribute__((noinline)) void compute(void)
{
	for (struct timespec used = {0}; !used.tv_sec && used.tv_nsec < 80000000;) {
		for (int i = 0; i < 100000; i++)
			sink++;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	}
}

void fiber(void)
{
	compute();
	sink++;
}

static void *block(void *unused)
{
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	TRACECC_SCOPE("blocked");
	compute();
	return unused;
}

int main(void)
{
	static char stack[1 << 17];
	ucontext_t home, away;
	getcontext(&away);
	away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
	away.uc_link = &home;
	makecontext(&away, fiber, 0);
	swapcontext(&home, &away);

	pthread_t thread;
	pthread_create(&thread, NULL, block, NULL);
	return pthread_join(thread, NULL);
}
