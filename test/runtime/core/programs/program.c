/* A program that records regions and then does what its first argument names.
 * usage: program FATE [REGIONS] */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <opari2/pomp2_user_lib.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static POMP2_USER_Region_handle outer, step, other, handler;
static long regions;
static volatile sig_atomic_t signals;

static void record(POMP2_USER_Region_handle *handle, const char *name, long count)
{
	for (long i = 0; i < count; i++) {
		errno = EDOM;
		POMP2_Begin(handle, name);
		POMP2_End(handle);
		if (errno != EDOM)
			abort();
	}
}

static void *record_once(void *unused)
{
	record(&other, "other", 1);
	return unused;
}

static void *record_for_ever(void *started)
{
	record_once(NULL);
	pthread_barrier_wait(started);
	for (;;)
		record(&other, "other", 1);
}

static void *leave_open(void *unused)
{
	POMP2_Begin(&other, "other");
	pthread_exit(unused);
}

static void on_alarm(int number)
{
	(void)number;
	int error = errno;
	record(&handler, "handler", 1);
	signals++;
	errno = error;
}

static void run_threads(void *(*work)(void *), long count)
{
	for (pthread_t thread; count--; pthread_join(thread, NULL))
		if (pthread_create(&thread, NULL, work, NULL) != 0)
			abort();
}

static void leave_threads_running(void)
{
	static pthread_barrier_t started;
	pthread_t thread;
	pthread_barrier_init(&started, NULL, 4);
	for (int i = 0; i < 3; i++)
		pthread_create(&thread, NULL, record_for_ever, &started);
	pthread_barrier_wait(&started);
}

static void record_under_signals(void)
{
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
	long count = 0;
	for (; signals < 300; count++) {
		record(&other, "other", 1);
		for (volatile int pause = 0; pause < 200; pause++)
			continue;
	}
	setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
	printf("%ld\n", count);
}

static void make_children(void)
{
	if (fork() == 0) {
		record(&other, "other", regions);
		exit(0);
	}
	if (wait(NULL) < 0 || system("exit 0") != 0 || mkdtemp((char[]){"elsewhereXXXXXX"}) == NULL || chdir("/") != 0)
		abort();
}

/* Takes every descriptor number for a file of its own. */
static void close_descriptors(void)
{
	for (int fd = 3; fd < 512; fd++)
		close(fd);
	for (int fd = 3; fd < 512; fd++)
		if (open("own.txt", O_CREAT | O_WRONLY, 0600) < 0)
			abort();
}

static void nest(long depth)
{
	for (long i = 0; i < depth; i++)
		POMP2_Begin(&other, "other");
	for (long i = 0; i < depth; i++)
		POMP2_End(&other);
}

static void wait_for_input(void)
{
	puts("ready");
	fflush(stdout);
	getchar();
}

static void misuse(void)
{
	static POMP2_USER_Region_handle never, broken, empty, lines, garbage = &never;
	POMP2_End(&never);
	POMP2_End(&step);
	POMP2_End(NULL);
	record(&broken, "12*regionType=userRegion*sscl=nowhere*userRegionName=broken**", 1);
	record(&empty, NULL, 1);
	record(&lines, "two\nlines", 1);
	record(&garbage, "garbage", 1);
}

static void *pause_all(void *unused)
{
	POMP2_Off();
	return unused;
}

static void pause_from_another_thread(void)
{
	run_threads(pause_all, 1);
	record(&other, "other", 5);
	usleep(20000);
	POMP2_On();
}

int main(int argc, char **argv)
{
	const char *fate = argv[1];
	regions = argc > 2 ? atol(argv[2]) : 100;
	if (strcmp(fate, "nothing") == 0)
		return 0;
	POMP2_Begin(&outer, "outer");
	record(&step, "step", regions);

	if (strcmp(fate, "kill") == 0)
		raise(SIGKILL);
	else if (strcmp(fate, "term") == 0)
		raise(SIGTERM);
	else if (strcmp(fate, "segfault") == 0)
		raise(SIGSEGV);
	else if (strcmp(fate, "_exit") == 0)
		_exit(3);
	else if (strcmp(fate, "exec") == 0)
		execlp("true", "true", NULL);
	else if (strcmp(fate, "exit") == 0)
		exit(3);
	else if (strcmp(fate, "short-threads") == 0)
		run_threads(record_once, 100000);
	else if (strcmp(fate, "thread-exit") == 0)
		run_threads(leave_open, 2);
	else if (strcmp(fate, "running-threads") == 0)
		leave_threads_running();
	else if (strcmp(fate, "signals") == 0)
		record_under_signals();
	else if (strcmp(fate, "children") == 0)
		make_children();
	else if (strcmp(fate, "close") == 0)
		close_descriptors();
	else if (strcmp(fate, "nest") == 0)
		nest(50000);
	else if (strcmp(fate, "wait") == 0)
		wait_for_input();
	else if (strcmp(fate, "misuse") == 0)
		misuse();
	else if (strcmp(fate, "pause") == 0)
		pause_from_another_thread();
	else if (strcmp(fate, "finalize") == 0)
		POMP2_Finalize();

	record(&step, "step", regions);
	POMP2_End(&outer);
	puts("done");
	return 0;
}
