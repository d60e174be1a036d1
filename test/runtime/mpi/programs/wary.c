/* Notices any message or collective that is not its own, and passes a number round the ring.
 * The variable LATE delays a rank's start by that many milliseconds. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { HIGHEST_TAG = 32767 };

int main(int argc, char **argv)
{
	int rank, size, before = -1, sum = 0, stray;
	MPI_Comm copy;
	MPI_Request request;
	const char *late = getenv("LATE");
	if (late)
		usleep(1000 * (unsigned)atoi(late));
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Irecv(&before, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
	MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, HIGHEST_TAG, MPI_COMM_WORLD);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Comm_dup(MPI_COMM_WORLD, &copy);
	MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, copy);
	MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &stray, MPI_STATUS_IGNORE);
	puts(before == (rank + size - 1) % size && sum == size * (size - 1) / 2 && !stray ? "right" : "wrong");
	MPI_Finalize();
	return 0;
}
