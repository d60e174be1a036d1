/* One rank opens a number of receives, sends to itself, and waits for each: three MPI calls a message.
 * usage: mpirun -np 1 mpi_requests [open requests] [messages] */
#include <mpi.h>
#include <stdlib.h>

#include "timing.h"

int main(int argc, char **argv)
{
	long open = argc > 1 ? atol(argv[1]) : 100000, messages = argc > 2 ? atol(argv[2]) : 1000000;
	MPI_Request *requests = calloc((size_t)open, sizeof(MPI_Request));

	MPI_Init(&argc, &argv);
	double start = now_ns();
	for (long round = 0; round < messages / open; round++) {
		for (long i = 0; i < open; i++)
			MPI_Irecv(NULL, 0, MPI_BYTE, 0, 7, MPI_COMM_WORLD, &requests[i]);
		for (long i = 0; i < open; i++)
			MPI_Send(NULL, 0, MPI_BYTE, 0, 7, MPI_COMM_WORLD);
		for (long i = 0; i < open; i++)
			MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
	}
	report("call", 3 * (messages / open * open), now_ns() - start);
	MPI_Finalize();
	free(requests);
	return 0;
}
