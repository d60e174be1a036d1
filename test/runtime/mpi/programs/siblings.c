/* Makes and frees communicators in a loop, while a message waits on one that is as good as each of them. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	char out[2] = {0}, in[2];
	MPI_Comm first, copy, part;
	MPI_Request request;
	MPI_Init(&argc, &argv);
	MPI_Comm_dup(MPI_COMM_WORLD, &first);
	MPI_Isend(out, 2, MPI_CHAR, 0, 0, first, &request);
	for (long left = atol(argv[1]); left; left--) {
		MPI_Comm_dup(MPI_COMM_WORLD, &copy);
		MPI_Comm_split(copy, 0, 0, &part);
		MPI_Sendrecv(out, 1, MPI_CHAR, 0, 0, in, 1, MPI_CHAR, 0, 0, copy, MPI_STATUS_IGNORE);
		MPI_Barrier(part);
		MPI_Comm_free(&part);
		MPI_Comm_free(&copy);
	}
	MPI_Recv(in, 2, MPI_CHAR, 0, 0, first, MPI_STATUS_IGNORE);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Finalize();
	return 0;
}
