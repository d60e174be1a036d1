/* A long wait for another iteration is a wait. Those that find their iteration done are left out.
 * flags: -fopenmp -Wall -Werror
 * expect: state 5 100..100000
 * expect: event 60000033 3 1..2000 */
#include <unistd.h>

int main(void)
{
	static int sums[100000];
#pragma omp parallel for ordered(1) schedule(static) num_threads(2) default(none) shared(sums)
	for (int i = 1; i < 100000; i++) {
#pragma omp ordered depend(sink : i - 1)
		sums[i] = sums[i - 1] + 1;
		if (i == 1)
			usleep(200000);
#pragma omp ordered depend(source)
	}
	return sums[99999] != 99999;
}
