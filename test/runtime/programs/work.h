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

/* Uses CPU time, nearly all of it in the function that holds the macro. It seldom reads the CPU time, since on a shared
 * core each reading lets the scheduler take the core away before the next tick. */
#define BURN_MS(ms)                                                                                       \
	for (double left = (ms), end = cpu_ms() + left; left > 0; left = end - cpu_ms())                  \
		for (double until = clock_ms(CLOCK_MONOTONIC) + left; clock_ms(CLOCK_MONOTONIC) < until;) \
			for (volatile int turn = 0; turn < 30000; turn = turn + 1)

#endif
