/* Threads complete each other's receives while handles are given out again.
 * flags: -pthread
 * run: ranks=1
 * expect: message 0 0 0 4 2000
 * expect: message 0 0 1 8 2000
 * expect: message 0 0 2 12 2000
 * expect: messages 6000
 * expect: said unmatched 0 */
#include <mpi.h>
#include <pthread.h>

enum { THREADS = 3, ROUNDS = 20, BATCH = 100 };

static MPI_Request receives[THREADS][BATCH];
static int in[THREADS][BATCH][THREADS];
static pthread_barrier_t barrier;

static void *play(void *argument)
{
	int self = (int)(long)argument, next = (self + 1) % THREADS, out[THREADS] = {0};
	MPI_Comm comm = MPI_COMM_WORLD;
	for (int i = 0; i < BATCH; i++)
		MPI_Irecv(in[self][i], THREADS, MPI_INT, MPI_ANY_SOURCE, self, comm, &receives[self][i]);
	for (int round = 0; round < ROUNDS; round++) {
		pthread_barrier_wait(&barrier);
		int owner = (next + round) % THREADS;
		for (int i = 0; i < BATCH; i++) {
			MPI_Request send;
			MPI_Issend(out, owner + 1, MPI_INT, 0, owner, comm, &send);
			MPI_Wait(&receives[owner][i], MPI_STATUS_IGNORE);
			MPI_Wait(&send, MPI_STATUS_IGNORE);
			if (round < ROUNDS - 1)
				MPI_Irecv(in[owner][i], THREADS, MPI_INT, 0, owner, comm, &receives[owner][i]);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	int provided;
	pthread_t threads[THREADS];
	MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
	pthread_barrier_init(&barrier, NULL, THREADS);
	for (long i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, play, (void *)i);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	MPI_Finalize();
	return provided != MPI_THREAD_MULTIPLE;
}
