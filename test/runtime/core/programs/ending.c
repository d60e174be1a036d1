/* Programs that end awkwardly; the first argument names one. Each prints "done", unless it says otherwise. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <tracecc.h>
#include <unistd.h>

enum { STATUS = 7, SMALL_STACK = 16 << 10, MANY = 100000 };

static void work(int regions)
{
	while (regions--) {
		tracecc_begin("step");
		tracecc_end("step");
	}
}

static void *finish(void *unused)
{
	(void)unused;
	work(MANY);
	tracecc_end("never begun");
	fputs("done\n", stdout);
	exit(STATUS);
}

static void finish_in_handler(int number)
{
	(void)number;
	finish(NULL);
}

static void start_thread(void *(*body)(void *))
{
	pthread_t thread;
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	if (pthread_attr_setstacksize(&attributes, SMALL_STACK))
		pthread_attr_setstacksize(&attributes, (size_t)sysconf(_SC_THREAD_STACK_MIN));
	pthread_create(&thread, &attributes, body, NULL);
}

static void small_stack(void)
{
	start_thread(finish);
	pause();
}

static void alternate_stack(void)
{
	size_t page = (size_t)getpagesize();
	char *memory = mmap(NULL, page + SMALL_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	mprotect(memory, page, PROT_NONE);
	sigaltstack(&(stack_t){.ss_sp = memory + page, .ss_size = SMALL_STACK}, NULL);
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = finish_in_handler, .sa_flags = SA_ONSTACK}, NULL);
	raise(SIGUSR1);
}

static void *sleep_forever(void *unused)
{
	(void)unused;
	for (;;)
		pause();
	return NULL;
}

/* malloc_stats writes to standard error with the allocator's lock held, so the signal comes at that very point. */
static ssize_t interrupt(void *cookie, const char *text, size_t size)
{
	(void)cookie, (void)text;
	raise(SIGTERM);
	return (ssize_t)size;
}

static void in_malloc(void)
{
	extern void malloc_stats(void);
	static char buffer[BUFSIZ];
	setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
	start_thread(sleep_forever);
	work(1);
	sigaction(SIGTERM, &(struct sigaction){.sa_handler = finish_in_handler}, NULL);
	stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = interrupt});
	setvbuf(stderr, NULL, _IONBF, 0);
	malloc_stats();
}

static volatile int destroyed;

/* Plainly the process is gone long before this thread wakes. */
static void *use_destroyed_objects(void *unused)
{
	(void)unused;
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	while (!destroyed)
		usleep(1000);
	usleep(300000);
	_exit(1);
}

__attribute__((destructor)) static void destroy(void)
{
	destroyed = 1;
}

static void other_thread(void)
{
	start_thread(use_destroyed_objects);
}

/* Stands for a thread that the tracer has not stopped yet: it blocks even the signals that glibc keeps for itself. */
static void *crash_after_destructors(void *unused)
{
	(void)unused;
	syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(uint64_t){UINT64_C(1) << 31}, NULL, sizeof(uint64_t));
	while (!destroyed)
		usleep(1000);
	usleep(300000);
	__builtin_trap();
}

static void crashing_thread(void)
{
	start_thread(crash_after_destructors);
	usleep(20000);
}

static void *read_forever(void *stream)
{
	(void)stream;
	int ends[2];
	if (pipe(ends) == 0)
		fgetc(fdopen(ends[0], "r"));
	return NULL;
}

static void reading_thread(void)
{
	start_thread(read_forever);
	usleep(20000);
}

static void timer(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 400000}, NULL);
}

static void ignoring_children(void)
{
	signal(SIGCHLD, SIG_IGN);
}

static void no_memory(void)
{
	static char buffer[BUFSIZ];
	struct rlimit limit;
	setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
	work(1);
	getrlimit(RLIMIT_AS, &limit);
	setrlimit(RLIMIT_AS, &(struct rlimit){0, limit.rlim_max});
}

static void buffered_result(void)
{
	fputs("the answer\n", fopen("result.txt", "w"));
}

static void closed_standard_error(void)
{
	close(STDERR_FILENO);
	buffered_result();
}

static void floating_point_traps(void)
{
	feenableexcept(FE_ALL_EXCEPT);
}

static void floating_point_flags(void)
{
	work(MANY);
	tracecc_end("never begun");
	if (fetestexcept(FE_ALL_EXCEPT))
		_exit(1);
}

/* Says when it has closed them all, and goes on when standard input ends. */
static void closed_descriptors(void)
{
	work(1);
	closefrom(STDERR_FILENO + 1);
	if (write(STDOUT_FILENO, "ready\n", strlen("ready\n")) > 0)
		getchar();
}

static pthread_barrier_t together;

static void *exit_together(void *unused)
{
	(void)unused;
	pthread_barrier_wait(&together);
	exit(STATUS);
}

static void many_exits(void)
{
	enum { THREADS = 40 };
	work(MANY);
	puts("done");
	fflush(stdout);
	pthread_barrier_init(&together, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		start_thread(exit_together);
	exit_together(NULL);
}

static void hang(void)
{
	tracecc_begin("stuck");
	usleep(700000);
	raise(SIGKILL);
}

static void die(void)
{
	work(1);
	raise(SIGKILL);
}

int main(int argc, char **argv)
{
#define WAY(function)               \
	{                           \
#function, function \
	}
	static const struct {
		const char *name;
		void (*prepare)(void);
	} ways[] = {WAY(small_stack),
	            WAY(alternate_stack),
	            WAY(in_malloc),
	            WAY(other_thread),
	            WAY(crashing_thread),
	            WAY(reading_thread),
	            WAY(timer),
	            WAY(ignoring_children),
	            WAY(buffered_result),
	            WAY(closed_standard_error),
	            WAY(floating_point_traps),
	            WAY(floating_point_flags),
	            WAY(closed_descriptors),
	            WAY(no_memory),
	            WAY(many_exits),
	            WAY(hang),
	            WAY(die)};
	for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof *ways; i++)
		if (strcmp(argv[1], ways[i].name) == 0)
			ways[i].prepare();
	finish(NULL);
}
