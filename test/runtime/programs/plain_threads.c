/* Two threads compute and allocate while a third sleeps. None has an event. */
#include <pthread.h>

#include "work.h"

static pthread_barrier_t done;

static void *compute(void *works)
{
	for (int round = 0; works && round < 10; round++) {
		BURN_MS(30);
		void *volatile memory = malloc(5000);
		free(memory);
	}
	pthread_barrier_wait(&done);
	return NULL;
}

int main(void)
{
	pthread_t threads[3];
	pthread_barrier_init(&done, NULL, 3);
	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, compute, i ? &done : NULL);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
