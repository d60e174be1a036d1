/* Three ranks that wait for each other for ever. The steps before let their calls repeat. */
#include <mpi.h>

int main(int argc, char **argv)
{
	int rank, data[4] = {0}, in[4];
	MPI_Comm copy;
	MPI_Request requests[5];
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_dup(MPI_COMM_WORLD, &copy);
	for (int step = 0; step < 10; step++) {
		MPI_Irecv(in, 1, MPI_INT, (rank + 2) % 3, 1, copy, &requests[0]);
		MPI_Issend(data, 1, MPI_INT, (rank + 1) % 3, 1, copy, &requests[1]);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
		MPI_Barrier(copy);
	}
	if (rank == 0) {
		MPI_Irecv(in, 1, MPI_INT, MPI_ANY_SOURCE, 9, MPI_COMM_WORLD, &requests[0]);
		MPI_Irecv(in + 1, 1, MPI_INT, 1, MPI_ANY_TAG, copy, &requests[1]);
		MPI_Issend(data, 2, MPI_INT, 1, 2, copy, &requests[2]);
		MPI_Issend(data, 1, MPI_INT, 2, 3, copy, &requests[3]); /* is received */
		MPI_Ibarrier(copy, &requests[4]);
		MPI_Waitall(4, requests + 1, MPI_STATUSES_IGNORE);
	} else if (rank == 1) {
		MPI_Sendrecv(data, 1, MPI_INT, MPI_PROC_NULL, 0, in, 1, MPI_INT, 2, 4, copy, MPI_STATUS_IGNORE);
	} else {
		MPI_Recv(in, 1, MPI_INT, 0, 3, copy, MPI_STATUS_IGNORE);
		MPI_Ssend(data, 3, MPI_INT, 1, 5, MPI_COMM_WORLD);
	}
	return MPI_Finalize();
}
