/* switches.c: jumps, fibers and vfork, chosen by the argument. A call of `here` shows which frames are open. */
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 16, DEEP = 300, HOT = 60000, BUFFERS = 40 };

static ucontext_t home, fibers[2];
static jmp_buf buffers[BUFFERS];
static volatile long sum;

void here(void)
{
	sum++;
}

void make(int k, void (*function)(void), ucontext_t *link)
{
	getcontext(&fibers[k]);
	fibers[k].uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
	fibers[k].uc_link = link;
	makecontext(&fibers[k], function, 0);
}

void resume(int k)
{
	swapcontext(&home, &fibers[k]);
}

void yield(int k)
{
	swapcontext(&fibers[k], &home);
}

void first(void)
{
	yield(0);
	here();
}

void second(void)
{
	yield(1);
	here();
}

void scheduled(void)
{
	make(0, first, &home);
	make(1, second, &home);
	for (int i = 0; i < 4; i++)
		resume(i % 2);
}

/* The first fiber's return resumes the second. */
void linked(void)
{
	make(0, first, &fibers[1]);
	make(1, second, &home);
	for (int i = 0; i < 3; i++)
		resume(i % 2);
}

void *adopt(void *unused)
{
	resume(0);
	here();
	return unused;
}

void moved(void)
{
	pthread_t thread;
	make(0, first, &home);
	resume(0);
	pthread_create(&thread, NULL, adopt, NULL);
	pthread_join(thread, NULL);
}

void abandon(void)
{
	here();
	setcontext(&home);
}

/* One saved context is resumed twice. */
void set(void)
{
	static int rounds;
	make(0, abandon, NULL);
	swapcontext(&home, &fibers[0]);
	if (!rounds++)
		abandon();
}

/* After their start, these fibers switch by longjmp. */
void hopper(void)
{
	if (!_setjmp(buffers[1]))
		_longjmp(buffers[0], 1);
	here();
	_longjmp(buffers[0], 1);
}

void hop(void)
{
	make(0, hopper, NULL);
	if (!_setjmp(buffers[0]))
		resume(0);
	if (!_setjmp(buffers[0]))
		_longjmp(buffers[1], 1);
}

void dive(int depth)
{
	if (depth)
		dive(depth - 1);
	else
		first();
}

void diver(void)
{
	dive(DEEP - 1);
	here();
}

void deep(void)
{
	make(0, diver, &home);
	resume(0);
	resume(0);
}

void tiny(int k)
{
	if (k >= 0)
		yield(k);
}

void hot_inner(void)
{
	tiny(1);
	here();
}

void hot_second(void)
{
	hot_inner();
}

void hot_first(void)
{
	tiny(0);
	here();
}

/* Both fibers are suspended within a throttled function, at different depths. */
void hot(void)
{
	for (int i = 0; i < HOT; i++)
		tiny(-1);
	make(0, hot_first, &home);
	make(1, hot_second, &home);
	for (int i = 0; i < 4; i++)
		resume(i % 2);
}

void add(long a, long b, long c, long d, long e, long f, long g, long h)
{
	sum = a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

void add_more(long a, long b, long c, long d, long e, long f, long g, long h, long i, long *result)
{
	*result = a + b + c + d + e + f + g + h + 100 * i;
}

void arrive(void)
{
	here();
	swapcontext(&fibers[1], &home);
}

void arguments(void)
{
	long result = 0;
	make(0, first, &home);
	makecontext(&fibers[0], (void (*)(void))add, 8, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 1L << 40);
	resume(0);
	make(0, first, &home);
	makecontext(&fibers[0], (void (*)(void))add_more, 10, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L, &result);
	resume(0);
	if (sum != 140 + (8L << 40) || result != 936)
		exit(1);
	make(0, first, &fibers[1]);
	make(1, arrive, &home);
	makecontext(&fibers[0], (void (*)(void))add_more, 10, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L, &result);
	resume(0);
}

void nest(int depth)
{
	if (depth == BUFFERS)
		longjmp(buffers[0], 1);
	if (setjmp(buffers[depth]))
		here();
	else
		nest(depth + 1);
}

void child(void)
{
	here();
	execlp("true", "true", NULL);
	_exit(1);
}

void spawn(void)
{
	int status;
	if (vfork() == 0) /* NOLINT(*vfork) */
		child();  /* NOLINT(*Vfork) */
	here();
	if (wait(&status) < 0 || status)
		exit(1);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} actions[] = {
		{"scheduled", scheduled}, {"linked", linked}, {"moved", moved},         {"set", set},    {"hop", hop},
		{"deep", deep},           {"hot", hot},       {"arguments", arguments}, {"spawn", spawn}};
	for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
		if (argc > 1 && strcmp(argv[1], actions[i].name) == 0)
			actions[i].run();
	if (argc > 1 && strcmp(argv[1], "nest") == 0)
		nest(0);
	here();
}
