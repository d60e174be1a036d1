// Directives written as attributes.
// flags: -fopenmp -Wall -Werror
// expect: event 60000001 * 3
// expect: event 60000022 * 1
int main()
{
	int sum = 0;
	[[omp::directive(parallel for, reduction(+ : sum))]]
	for (int i = 0; i < 10; i++)
		sum += i;
	[[omp::sequence(directive(parallel num_threads(2)), omp::directive(for reduction(+ : sum)))]]
	for (int i = 0; i < 10; i++)
		sum += i;
	[[using omp: directive(parallel, num_threads(2))]] {
		[[omp::directive(atomic)]] sum++;
		[[omp::directive(simd)]]
		for (int i = 0; i < 10; i++)
			;
	}
	[[omp::directive(taskwait)]];
	return sum != 92;
}
