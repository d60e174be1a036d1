/* 242,784 tiny tasks. Then a task of the same construct waits 300 ms for a child that the other thread runs. */
#include <stdatomic.h>
#include <unistd.h>

#ifndef CLAUSES
#define CLAUSES
#endif

enum { STARTS = -1, WAITS = -2, SLEEPS = -3 };

static atomic_int has_begun;

static long count(int n)
{
	if (n == SLEEPS) {
		has_begun = 1;
		usleep(300000);
	}
	if (n == SLEEPS || n == 0 || n == 1)
		return 1;
	long parts[2] = {0};
	for (int i = 0; i < (n < 0 ? 1 : 2); i++) {
#pragma omp task shared(parts) CLAUSES if (n != STARTS)
		parts[i] = count(n - 1 - i);
	}
	while (n == WAITS && !has_begun)
		usleep(100);
#pragma omp taskwait
	return parts[0] + parts[1];
}

int main(void)
{
	long leaves = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
	leaves = count(25);
#pragma omp parallel num_threads(2)
#pragma omp single
	count(STARTS);
	return leaves != 121393;
}
