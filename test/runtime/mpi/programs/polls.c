/* One rank polls tightly (tag 1), then between pieces of work (tag 2), then between sleeps (tag 4), then in vain.
 * It prints its misses. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { TIGHT_POLLS = 1000000, WORKING_POLLS = 2000, SLEEPING_POLLS = 200, VAIN_POLLS = 5 };

static void work(double seconds)
{
	for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
		continue;
}

int main(int argc, char **argv)
{
	int data = 0, flag = 0;
	long misses = 0;
	MPI_Request requests[2] = {MPI_REQUEST_NULL};

	MPI_Init(&argc, &argv);
	MPI_Irecv(&data, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, &requests[1]);
	for (; misses < TIGHT_POLLS; misses++) {
		MPI_Test(&requests[1], &flag, MPI_STATUS_IGNORE);
		MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);
	}
	MPI_Send(&flag, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
	for (flag = 0; !flag; misses += !flag)
		MPI_Test(&requests[1], &flag, MPI_STATUS_IGNORE);
	printf("%ld\n", misses);

	MPI_Barrier(MPI_COMM_WORLD);
	for (misses = 0; misses < WORKING_POLLS; misses++) {
		MPI_Iprobe(0, 2, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
		work(50e-6);
	}
	MPI_Isend(&data, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, &requests[0]);
	for (flag = 0; !flag; misses += !flag)
		MPI_Iprobe(0, 2, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
	printf("%ld\n", misses);
	MPI_Recv(&flag, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Wait(&requests[0], MPI_STATUS_IGNORE);

	MPI_Irecv(&data, 1, MPI_INT, 0, 4, MPI_COMM_WORLD, &requests[0]);
	for (int i = 0; i < SLEEPING_POLLS; i++) {
		MPI_Request_get_status(requests[0], &flag, MPI_STATUS_IGNORE);
		usleep(1000);
	}
	MPI_Ssend(&flag, 1, MPI_INT, 0, 4, MPI_COMM_WORLD);
	MPI_Waitall(1, requests, (MPI_Status[1]){0});

	MPI_Message message;
	for (int i = 0; i < VAIN_POLLS; i++)
		MPI_Improbe(0, 3, MPI_COMM_WORLD, &flag, &message, MPI_STATUS_IGNORE);
	MPI_Finalize();
	return 0;
}
