/* What a task's header must not disturb, and a fork between regions. */
#include <assert.h>
#include <omp.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

struct wide {
	_Alignas(256) char bytes[5000];
};

int main(void)
{
	int ran = 0, sum = 0;
	struct wide wide = {.bytes[4999] = 3};
#pragma omp parallel num_threads(2)
#pragma omp single
	{
		omp_event_handle_t small, large;
#pragma omp task detach(small)
		omp_fulfill_event(small);
#pragma omp task detach(large) firstprivate(wide)
		{
			assert((uintptr_t)&wide % 256 == 0 && wide.bytes[4999] == 3);
			omp_fulfill_event(large);
		}
#pragma omp taskwait
#pragma omp taskloop reduction(+ : sum) num_tasks(4)
		for (unsigned long long i = 0; i < (unsigned long long)wide.bytes[4999] + 7; i++)
			sum += (int)i;
#pragma omp taskgroup
		{
#pragma omp task if (0)
			{
#pragma omp cancel taskgroup
			}
#pragma omp task shared(ran)
			ran = 1;
		}
	}
#pragma omp parallel num_threads(2) reduction(task, + : sum)
#pragma omp task in_reduction(+ : sum)
	sum++;
	assert(sum == 47 && !ran);

	int status;
	if (fork() == 0) {
#pragma omp parallel num_threads(1)
		ran++;
		_exit(ran != 1);
	}
	return wait(&status) < 0 || status;
}
