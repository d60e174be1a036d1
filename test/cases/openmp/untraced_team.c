/* Teams that have no hooks are seen in the OpenMP library, and reach traced constructs. Device code has no fork.
 * flags: -fopenmp
 * expect: event 60000001 * 3
 * expect: event 60000007 6 10..12
 * expect: label 60000018 on_device 2
 * expect: event 60000034 * 2 */
static void count(int *total)
{
#pragma omp critical
	++*total;
}

static __attribute__((noinline)) void on_device(int *total)
{
#pragma omp parallel num_threads(2)
#pragma omp critical
	++*total;
}

int main(void)
{
	int total = 0;
#pragma pomp noinstrument
#pragma omp parallel num_threads(2)
	count(&total);
#pragma pomp instrument
#pragma omp teams distribute parallel for num_teams(1)
	for (int i = 0; i < 6; i++)
		count(&total);
#pragma omp teams num_teams(1)
#pragma omp parallel num_threads(2)
	count(&total);
#pragma omp target data map(total)
	{
#pragma omp target map(total)
		on_device(&total);
#pragma omp target update from(total)
	}
	return total < 11;
}
