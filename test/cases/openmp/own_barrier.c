/* A cancellable loop or sections, and a loop with a task reduction, keep their own barrier. Its wait is shown.
 * flags: -fopenmp -Werror
 * run: OMP_CANCELLATION=true
 * expect: event 60000005 1 8..10 */
int main(int argc, char **argv)
{
	int sum = 0;
#pragma omp parallel num_threads(2)
	{
#pragma omp for schedule(dynamic)
		for (int i = 0; i < 1; i++) {
#pragma omp cancel for if (argc > 1)
		}
#pragma omp sections
		{
			{
#pragma omp cancel sections
			}
		}
#pragma omp for reduction(task, + : sum)
		for (int i = 0; i < 1; i++) {
#pragma omp task in_reduction(+ : sum)
			sum++;
		}
#pragma omp barrier
	}
	return sum != 1;
}
