/* Eight threads each record 100,000 events a second. Prints the share of its time that the worst thread loses to that. */
#include <omp.h>
#include <stdio.h>
#include <time.h>
#include <tracecc.h>

enum { THREADS = 8, BATCHES = 3000, BATCH_EVENTS = 100, BATCH_NS = 1000000 };

int main(void)
{
	double worst = 0;
#pragma omp parallel num_threads(THREADS) reduction(max : worst)
	{
		worst = 0;
		struct timespec due;
		clock_gettime(CLOCK_MONOTONIC, &due);
		for (int batch = 0; batch < BATCHES; batch++) {
			double start = omp_get_wtime();
			for (int event = 0; event < BATCH_EVENTS; event += 2) {
				tracecc_begin("step");
				tracecc_end("step");
			}
			worst += omp_get_wtime() - start;
			due.tv_sec += (due.tv_nsec += BATCH_NS) / 1000000000;
			due.tv_nsec %= 1000000000;
			clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
		}
	}
	printf("%.3f percent lost\n", 100 * worst / (BATCHES * (BATCH_NS * 1e-9)));
}
