/* Each clause of a combined construct keeps its meaning.
 * flags: -fopenmp -Wall -Wextra -Wshadow -Werror
 * expect: event 60000001 * 11
 * expect: event 60000029 * 2 */
#include <assert.h>
#include <omp.h>

static int calls;

static int once(int value)
{
#pragma omp atomic
	calls++;
	return value;
}

struct range {
	int low, high;
};
#pragma omp declare reduction(widen : struct range : omp_out.high = omp_in.high > omp_out.high ? omp_in.high : omp_out.high)

int main(void)
{
	int i, last = 0, first = 5, sum = 0, chunk = 2, step = 0, a[16] = {0}, scanned[16], counts[4] = {0};
	struct range range = {0, 0};

	/* Without monotonic, Intel's runtime loses lastprivate values now and then, untraced too. */
#pragma omp parallel for default(none) firstprivate(first) lastprivate(first, i) reduction(+ : sum) schedule(monotonic : dynamic, chunk) shared(chunk)
	for (i = 0; i < 16; i++) {
		sum += first > 0;
		first = i + 1;
	}
	assert(i == 16 && first == 16 && sum == 16);

#pragma omp parallel for simd if (parallel : once(1)) num_threads(once(2)) schedule(monotonic : static, 4) linear(step : 2)
	for (int j = 0; j < 16; j++) {
		a[j] = step;
		step += 2;
	}
	assert(calls == 2 && a[15] == 30 && step == 32);

	const double half = calls / 4.0;
#pragma omp parallel if (half) num_threads(2) default(none) shared(last)
#pragma omp single
	last = omp_get_num_threads();
	assert(last == 2);

	sum = 0;
#pragma omp parallel for reduction(inscan, + : sum)
	for (int j = 0; j < 16; j++) {
		sum += 1;
#pragma omp scan inclusive(sum)
		scanned[j] = sum;
	}
	assert(scanned[7] == 8 && sum == 16);

#pragma omp parallel for default(none) reduction(+ : counts[0 : 4]) reduction(widen : range)
	for (int j = 0; j < 16; j++) {
		counts[j % 4]++;
		range.high = j;
	}
	assert(counts[3] == 4 && range.high == 15);

	sum = 0;
#pragma omp parallel for reduction(task, + : sum)
	for (int j = 0; j < 16; j++) {
#pragma omp task in_reduction(+ : sum) if (j % 2)
		sum++;
	}
	assert(sum == 16);

#pragma omp parallel for lastprivate(conditional : last) collapse(2)
	for (int j = 0; j < 4; j++)
		for (int k = 0; k < 4; k++)
			if (j == 1)
				last = 4 * j + k;
#ifndef __INTEL_LLVM_COMPILER /* which gets it wrong untraced too */
	assert(last == 7);
#endif

#pragma omp parallel for ordered(1)
	for (int j = 1; j < 16; j++) {
#pragma omp ordered depend(sink : j - 1)
		a[j] = a[j - 1] + 1;
#pragma omp ordered depend(source)
	}
	assert(a[15] == 15);

	sum = calls = 0;
#pragma omp parallel master taskloop simd default(none) firstprivate(chunk) reduction(+ : sum) if (parallel : once(1)) grainsize(4)
	for (int j = 0; j < 16; j++)
		sum += chunk;
	assert(sum == 32 && calls == 1);

#pragma omp parallel sections lastprivate(last) num_threads(2)
	{
		last = 1;
#pragma omp section
		last = 2;
	}
	assert(last == 2);

	sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
	{
		int mine;
#pragma omp single copyprivate(mine)
		mine = 21;
		sum += mine;
#pragma omp masked taskloop filter(1) num_tasks(2) shared(a)
		for (int j = 0; j < 16; j++)
			a[j] = -1;
	}
	return sum != 42 || a[15] != -1;
}
