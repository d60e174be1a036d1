/* Does what each of its arguments names, in turn. A name may be followed by a count, as in tiny=1000. */
#include <extrae_user_events.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <tracecc.h>
#include <unistd.h>

static volatile long sink;
static volatile sig_atomic_t signals;
static jmp_buf landing;

static void leaf(long sleep_us)
{
	if (sleep_us)
		usleep((useconds_t)sleep_us); /* NOLINT(bugprone-signal-handler): the handler passes 0 */
}

static void tiny(long calls)
{
	for (long i = 0; i < calls; i++)
		leaf(0);
}

static void slow(long calls)
{
	for (long i = 0; i < calls; i++)
		leaf(100);
}

static long fibonacci(long n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void recurse(long n)
{
	sink = fibonacci(n);
}

#define SPIN_NS(ns)                                                                                    \
	do {                                                                                           \
		struct timespec start, now;                                                            \
		clock_gettime(CLOCK_MONOTONIC, &start);                                                \
		do                                                                                     \
			clock_gettime(CLOCK_MONOTONIC, &now);                                          \
		while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < (ns)); \
	} while (0)

static void busy(long depth)
{
	SPIN_NS(300);
	if (depth)
		busy(depth - 1);
}

static void shell(void)
{
	SPIN_NS(100);
	busy(1);
}

/* Each call spends at least 100 ns in shell and 600 ns in busy. */
static void nested(long calls)
{
	for (long i = 0; i < calls; i++)
		shell();
}

/* A few calls, far fewer than lie between two probes, take 100 ms. */
static void grown(long calls)
{
	for (long i = 0; i < calls; i++)
		leaf(100000);
}

static void team(long calls)
{
#pragma omp parallel num_threads(3)
	tiny(calls);
}

static void *thread_body(void *calls)
{
	tiny((long)calls);
	return NULL;
}

static void threads(long calls)
{
	for (int i = 0; i < 4; i++) {
		pthread_t thread;
		pthread_create(&thread, NULL, thread_body, (void *)calls);
		pthread_join(thread, NULL);
	}
}

static void regions(long count)
{
	for (long i = 0; i < count; i++) {
		tracecc_begin("region");
		tracecc_end("region");
	}
}

static void thrower(void)
{
	longjmp(landing, 1);
}

static void catcher(void)
{
	if (!setjmp(landing))
		thrower();
}

static void jumps(long count)
{
	for (long i = 0; i < count; i++)
		catcher();
}

/* Each region has a 30 ms computation on both threads, between short ones. */
static void phases(long count)
{
	for (long i = 0; i < count; i++) {
		tracecc_event(1000, i + 1);
#pragma omp parallel num_threads(2)
		{
#pragma omp barrier
			leaf(30000);
#pragma omp barrier
		}
	}
}

static void barriers(long count)
{
#pragma omp parallel num_threads(1)
	for (long i = 0; i < count; i++) {
#pragma omp barrier
	}
}

static void deep(long depth)
{
	if (depth)
		deep(depth - 1);
	sink++;
}

static void handler(int number)
{
	deep(signals += number == SIGALRM);
	tiny(20000);
}

/* Each signal fills a block and makes the profile grow, most likely while malloc is interrupted. */
static void interrupt(long count)
{
	void *kept[64] = {0};
	signal(SIGALRM, handler);
	for (unsigned long i = 0; signals < count;) {
		sig_atomic_t seen = signals;
		setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 200}}, NULL);
		for (; signals == seen; i++) {
			free(kept[i % 64]);
			kept[i % 64] = malloc(2000 + i % 5000);
		}
	}
}

static void nap(long ms)
{
	usleep((useconds_t)ms * 1000);
}

static void peak(long unused)
{
	struct rusage usage;
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_maxrss + unused);
}

static void snapshot(long unused)
{
	while (system("ls app.spool/*.profile >/dev/null 2>&1") != 0)
		nap(100 + unused);
}

static void hold(long on)
{
	if (on)
		tracecc_pause();
	else
		tracecc_resume();
}

static void mode(long threshold_ms)
{
	Extrae_tracing_mode((unsigned long long)threshold_ms * 1000000);
}

static void die(long number)
{
	raise((int)number);
}

static void leave(long unused)
{
	pthread_exit((void *)unused);
}

int main(int argc, char **argv)
{
#define ACTION(name)        \
	{                   \
#name, name \
	}
	static const struct {
		const char *name;
		void (*run)(long count);
	} actions[] = {ACTION(tiny),      ACTION(slow),  ACTION(recurse), ACTION(team),     ACTION(threads),
	               ACTION(regions),   ACTION(jumps), ACTION(phases),  ACTION(barriers), ACTION(deep),
	               ACTION(interrupt), ACTION(nap),   ACTION(peak),    ACTION(snapshot), ACTION(hold),
	               ACTION(mode),      ACTION(die),   ACTION(leave),   ACTION(nested),   ACTION(grown)};
	for (int i = 1; i < argc; i++) {
		const char *name = strtok(argv[i], "="), *count = strtok(NULL, "=");
		for (size_t k = 0; k < sizeof actions / sizeof *actions; k++)
			if (strcmp(actions[k].name, name) == 0)
				actions[k].run(count ? strtol(count, NULL, 10) : 0);
	}
	return 0;
}
