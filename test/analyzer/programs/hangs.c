/* Three ranks hang in the way that the argument names. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <tracecc.h>
#include <unistd.h>

#define IS(name) (strcmp(argv[1], name) == 0)
#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static char data[1 << 20];

int main(int argc, char **argv)
{
	int rank, done = 0;
	MPI_Comm copy;
	MPI_Request requests[2];
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_dup(WORLD, &copy);
	MPI_Barrier(WORLD);
	int other = 1 - rank;

	if (rank == 2 && IS("wildcard")) {
		MPI_Recv(data, 1, MPI_CHAR, MPI_ANY_SOURCE, 9, WORLD, IGNORE);
	} else if (rank == 2 || (rank == 0 && (IS("asleep") || IS("mismatch") || IS("skipped")))) {
		MPI_Barrier(WORLD);
	} else if (IS("receives") || IS("wildcard")) {
		MPI_Recv(data, 1, MPI_CHAR, other, 7, WORLD, IGNORE);
	} else if (IS("sends")) {
		MPI_Send(data, sizeof data, MPI_CHAR, other, 7, WORLD);
	} else if (IS("tag") || IS("communicator")) {
		MPI_Irecv(data, 1, MPI_CHAR, other, 7, WORLD, &requests[0]);
		MPI_Isend(data + 1, 1, MPI_CHAR, other, rank && IS("tag") ? 8 : 7,
		          rank && IS("communicator") ? copy : WORLD, &requests[1]);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
		MPI_Barrier(WORLD);
	} else if (IS("polls") || IS("naps")) {
		MPI_Irecv(data, 1, MPI_CHAR, other, 7, WORLD, &requests[0]);
		while (!done) {
			MPI_Test(&requests[0], &done, IGNORE);
			if (IS("naps"))
				usleep(1000);
		}
	} else if (IS("any") || IS("some")) {
		int indices[2];
		MPI_Irecv(data, 1, MPI_CHAR, other, 7, WORLD, &requests[0]);
		MPI_Irecv(data + 1, 1, MPI_CHAR, other, 8, WORLD, &requests[1]);
		if (IS("any"))
			MPI_Waitany(2, requests, indices, IGNORE);
		else
			MPI_Waitsome(2, requests, &done, indices, (MPI_Status[2]){0});
	} else if (IS("mismatch")) {
		MPI_Bcast(data, 1, MPI_CHAR, 0, WORLD);
	} else if (IS("asleep")) {
		TRACECC_SCOPE("converge");
		while (access("go", F_OK) != 0)
			usleep(10000);
		MPI_Barrier(WORLD);
	}
	return MPI_Finalize();
}
