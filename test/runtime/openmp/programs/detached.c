/* Tiny tasks that fulfil their own events. The last one leaves that to a thread, which takes 300 ms. */
#include <omp.h>
#include <pthread.h>
#include <unistd.h>

enum { DEPTH = 3, ROUNDS = 50000 };

static pthread_t fulfiller;

static void *fulfil_late(void *event)
{
	usleep(300000);
	omp_fulfill_event((omp_event_handle_t)event);
	return NULL;
}

static void descend(int depth, int is_late)
{
	omp_event_handle_t event = 0;
#pragma omp task detach(event)
	{
		if (depth)
			descend(depth - 1, is_late);
		if (!depth && is_late)
			pthread_create(&fulfiller, NULL, fulfil_late, (void *)event);
		else
			omp_fulfill_event(event);
	}
#pragma omp taskwait
}

int main(void)
{
#pragma omp parallel num_threads(1)
	for (int round = 1; round <= ROUNDS; round++)
		descend(DEPTH, round == ROUNDS);
	return pthread_join(fulfiller, NULL);
}
