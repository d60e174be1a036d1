/* Threads that each record several blocks. Prints the process's resident memory, for each thread.
 * usage: thread_memory */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { THREADS = 64, REGIONS = 50000 };

int main(void)
{
#pragma omp parallel num_threads(THREADS)
	for (int i = 0; i < REGIONS; i++) {
#pragma pomp inst begin(step)
		__asm__ volatile("" ::: "memory");
#pragma pomp inst end(step)
	}

	char line[128], *resident;
	FILE *sizes = fopen("/proc/self/statm", "r");
	if (!sizes || !fgets(line, sizeof line, sizes))
		abort();
	strtol(line, &resident, 10);
	printf("%f MB a thread\n", (double)(strtol(resident, NULL, 10) * sysconf(_SC_PAGESIZE)) / 1e6 / THREADS);
	return fclose(sizes);
}
