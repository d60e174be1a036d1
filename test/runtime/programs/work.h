/* work.h: known amounts of what the kernel counts. */
#ifndef WORK_H
#define WORK_H

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* One page fault for each. */
static inline void touch_pages(long pages)
{
	long page = sysconf(_SC_PAGESIZE);
	size_t bytes = (size_t)(pages * page);
	char *memory = (char *)mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		abort();
	madvise(memory, bytes, MADV_NOHUGEPAGE);
	for (long i = 0; i < pages; i++)
		((volatile char *)memory)[i * page] = 1;
	munmap(memory, bytes);
}

static inline double clock_ms(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double cpu_ms(void)
{
	return clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

/* The earliest time at which the thread may have used this much CPU time; 0 if it has. */
static inline double wall_time_at(double cpu_time)
{
	double left = cpu_time - cpu_ms();
	return left > 0 ? clock_ms(CLOCK_MONOTONIC) + left : 0;
}

/* Uses CPU time, nearly all of it in the function that holds the macro. It seldom reads the CPU time, since on a shared
 * core each reading lets the scheduler take the core away before the next tick. */
#define BURN_MS(ms)                                                                 \
	for (double end = cpu_ms() + (ms), until; (until = wall_time_at(end)) > 0;) \
		while (clock_ms(CLOCK_MONOTONIC) < until)                           \
			for (volatile int turn = 0; turn < 30000; turn = turn + 1)

#endif
