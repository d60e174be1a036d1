/* A combined construct that cannot be split still shows each thread's work and wait. Clang makes two loops of a scan.
 * flags: -fopenmp -lm
 * expect: event 60000001 1 4
 * expect: event 60000002 4 7..9
 * expect: label 60000018 uneven 2
 * expect: label 60000018 main 9
 * expect: label 60000023 main 4
 * expect: state 5 60+ */
#include <assert.h>
#include <unistd.h>

static int same(int value)
{
	return value;
}

static __attribute__((noinline)) void uneven(void)
{
	int step = 0;
#pragma omp parallel for linear(step) schedule(static) num_threads(2)
	for (int i = 0; i < 2; i++)
		usleep(step++ ? 0 : 150000);
}

int main(void)
{
	int sum = 0, scanned[10], last = 0;
	uneven();
#pragma omp parallel for reduction(inscan, + : sum)
	for (int i = 0; i < 10; i++) {
		sum += i;
#pragma omp scan inclusive(sum)
		scanned[i] = sum;
	}
	assert(scanned[4] == 10 && scanned[9] == 45);

#pragma omp parallel for if (same(1)) num_threads(same(2)) schedule(dynamic) reduction(task, + : sum)
	for (int i = 0; i < 10; i++)
		sum++;
#pragma omp parallel for lastprivate(conditional : last) num_threads(1) schedule(guided)
	for (int i = 0; i < 10; i++)
		if (i < 4)
			last = i;
#pragma omp parallel master taskloop num_tasks(same(4)) shared(scanned)
	for (int i = 0; i < 10; i++)
		scanned[i] = 0;
#pragma omp parallel sections if (same(1)) num_threads(same(2))
	{
		last++;
	}
	return sum != 55 || last != 4 || scanned[9];
}
