/* Each construct that an OpenMP library lets a tool see, a known number of times on two threads. */
#include <assert.h>
#include <omp.h>

static long total;
static omp_lock_t lock;

__attribute__((noinline)) static void share(void)
{
#pragma omp parallel num_threads(2) /* region */
	{
#pragma omp for schedule(dynamic) reduction(+ : total) /* loop */
		for (int i = 0; i < 10; i++)
			total += i;
#pragma omp barrier        /* barrier */
#pragma omp critical(name) /* critical */
		total++;
#pragma omp for ordered schedule(dynamic) nowait
		for (int i = 0; i < 4; i++) {
#pragma omp ordered
			assert(i < 4);
		}
		omp_set_lock(&lock); /* lock */
		omp_unset_lock(&lock);
	}
	assert(total == 47);
}

__attribute__((noinline)) static void depend(void)
{
	int x = 0, y = 0, copies[300] = {[299] = 7};
#pragma omp parallel num_threads(2)
#pragma omp single
	{
#pragma omp task depend(out : x) shared(x) firstprivate(copies) /* task */
		x = copies[299];
#pragma omp task depend(in : x) depend(out : y) shared(x, y)
		y = x + 1;
#pragma omp taskwait
#pragma omp taskgroup
		{
#pragma omp task if (0) shared(y)
			y++;
		}
#pragma omp taskloop num_tasks(3) shared(copies)
		for (int i = 0; i < 9; i++)
			copies[i] = i;
	}
	assert(y == 9 && copies[8] == 8);
}

__attribute__((noinline)) static void nest(void)
{
	int count = 0;
	omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
#pragma omp atomic
	count++;
	assert(count == 4);
}

int main(void)
{
	omp_init_lock(&lock);
	assert(omp_test_lock(&lock));
	omp_unset_lock(&lock);
	share();
	depend();
	nest();
	return 0;
}
