/* Every construct that OPARI2 2.0.7 knows in C, on two threads. */
#include <omp.h>

int main(void)
{
	int count = 0, atomic = 0;
	omp_lock_t lock;
	omp_nest_lock_t nested;
#pragma pomp inst init
	omp_init_lock(&lock);
	omp_init_nest_lock(&nested);
#pragma pomp inst begin(all)
#pragma omp parallel num_threads(2)
	{
#pragma omp for ordered
		for (int i = 0; i < 4; i++) {
#pragma omp ordered
			count++;
		}
#pragma omp sections
		{
#pragma omp section
			count++;
		}
#pragma omp master
		count++;
#pragma omp barrier
#pragma omp single
		{
#pragma omp task
			count++;
#pragma omp taskwait
#pragma omp task untied
			count++;
		}
#pragma omp critical
		count++;
#pragma omp barrier
#pragma omp critical(name)
		count++;
#pragma omp barrier
#pragma omp atomic
		atomic++;
#pragma omp flush
		omp_set_lock(&lock);
		count++;
		omp_unset_lock(&lock);
	}
#pragma pomp inst end(all)
	omp_set_nest_lock(&nested);
	count += omp_test_nest_lock(&nested) + omp_test_lock(&lock);
	omp_unset_nest_lock(&nested);
	omp_unset_nest_lock(&nested);
	omp_unset_lock(&lock);
	omp_destroy_lock(&lock);
	omp_destroy_nest_lock(&nested);
#pragma pomp inst off
#pragma omp parallel for num_threads(2)
	for (int i = 0; i < 2; i++)
		continue;
#pragma pomp inst on
#pragma pomp inst finalize
	return count != 17 || atomic != 2;
}
