/* Locks that are taken very often are no longer shown, unless the thread has to wait.
 * flags: -fopenmp
 * expect: event 60000006 3 100001..400000
 * expect: state 5 100+ */
#include <omp.h>
#include <unistd.h>

int main(void)
{
	omp_lock_t lock;
	long count = 0;
	omp_init_lock(&lock);
	for (int i = 0; i < 2000000; i++) {
		omp_set_lock(&lock);
		count++;
		omp_unset_lock(&lock);
	}
#pragma omp parallel num_threads(2)
	{
		if (omp_get_thread_num())
			omp_set_lock(&lock);
#pragma omp barrier
		if (omp_get_thread_num())
			usleep(200000);
		else
			omp_set_lock(&lock);
		omp_unset_lock(&lock);
	}
	return count != 2000000;
}
