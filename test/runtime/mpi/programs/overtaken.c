/* A thread is still in a send or a receive that has its place, while the main thread makes the next one.
 * usage: overtaken send|receive return|die */
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>

static char out[3];
static sem_t is_held, may_go;

static void hold(MPI_Comm *comm, int *error, ...)
{
	(void)comm, (void)error;
	sem_post(&is_held);
	sem_wait(&may_go);
}

static void *receive_truncated(void *unused)
{
	char in;
	MPI_Recv(&in, 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	return unused;
}

static void *send_synchronously(void *unused)
{
	MPI_Ssend(out, 2, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
	return unused;
}

static void receive(void)
{
	char in[3];
	MPI_Recv(in, 3, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
	int level, sends = strcmp(argv[1], "send") == 0;
	pthread_t thread;
	MPI_Errhandler handler;
	MPI_Request first, second;
	sem_init(&is_held, 0, 0);
	sem_init(&may_go, 0, 0);
	MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
	MPI_Comm_create_errhandler(hold, &handler);
	MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);

	MPI_Isend(out, 2, MPI_CHAR, sends ? MPI_PROC_NULL : 0, 0, MPI_COMM_WORLD, &first);
	pthread_create(&thread, NULL, sends ? send_synchronously : receive_truncated, NULL);
	if (sends)
		MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	else
		sem_wait(&is_held);
	MPI_Isend(out, 3, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &second);
	if (!sends)
		receive();
	if (strcmp(argv[2], "die") == 0)
		raise(SIGKILL);

	for (int left = sends ? 2 : 0; left; left--)
		receive();
	sem_post(&may_go);
	pthread_join(thread, NULL);
	MPI_Wait(&first, MPI_STATUS_IGNORE);
	MPI_Wait(&second, MPI_STATUS_IGNORE);
	MPI_Finalize();
	return 0;
}
