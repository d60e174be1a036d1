/* Fibonacci numbers, with a task for each call.
 * usage: OMP_NUM_THREADS=2 omp_recursion [n] */
#include <stdlib.h>

#include "timing.h"

static long count_leaves(long n)
{
	if (n < 2)
		return 1;
	long left, right;
#pragma omp task untied shared(left)
	left = count_leaves(n - 1);
#pragma omp task untied shared(right)
	right = count_leaves(n - 2);
#pragma omp taskwait
	return left + right;
}

int main(int argc, char **argv)
{
	long leaves = 0;
	double start = now_ns();
#pragma omp parallel
#pragma omp single
	leaves = count_leaves(argc > 1 ? atol(argv[1]) : 30);
	report("task", 2 * leaves, now_ns() - start);
	return 0;
}
