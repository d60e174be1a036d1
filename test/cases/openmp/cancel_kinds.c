/* Cancelled regions, sections and task groups leave a balanced trace.
 * flags: -fopenmp -Werror
 * run: OMP_CANCELLATION=true
 * expect: event 60000001 * 3
 * expect: region after 1
 * expect: said ignored 0 */
int main(void)
{
	int reached = 0;
#pragma omp parallel num_threads(2)
	{
#pragma pomp inst begin(cancelled)
#pragma omp cancel parallel
#pragma omp barrier
		reached = 1;
#pragma pomp inst end(cancelled)
	}
#pragma omp parallel sections num_threads(2)
	{
		{
#pragma omp cancel sections
			reached = 1;
		}
	}
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskgroup
	for (int i = 0; i < 8; i++) {
#pragma omp task
		{
#pragma omp cancel taskgroup
			reached = 1;
		}
	}
#pragma pomp inst begin(after)
#pragma pomp inst end(after)
	return reached;
}
