/* Three ranks of two threads do, in each of five steps, one of each thing that an OTF2 archive has records for. */
#include <mpi.h>

int main(int argc, char **argv)
{
	int provided, rank;
	MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm reversed;
	MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);

	double out[4] = {0}, in[4], sum = 0;
	int next = (rank + 1) % 3, previous = (rank + 2) % 3;
	MPI_Request persistent[2], requests[2];
	MPI_Recv_init(in, 4, MPI_DOUBLE, previous, 4, MPI_COMM_WORLD, &persistent[0]);
	MPI_Send_init(out, 4, MPI_DOUBLE, next, 4, MPI_COMM_WORLD, &persistent[1]);
	for (int step = 0; step < 5; step++) {
#pragma omp parallel for reduction(+ : sum)
		for (int i = 0; i < 1000; i++)
			sum += i;
		if (rank == 0)
			MPI_Send(out, 1, MPI_DOUBLE, 0, 1, reversed);
		if (rank == 2)
			MPI_Recv(in, 1, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, MPI_STATUS_IGNORE);
		MPI_Irecv(in, 2, MPI_DOUBLE, previous, 2, MPI_COMM_WORLD, &requests[0]);
		MPI_Isend(out, 2, MPI_DOUBLE, next, 2, MPI_COMM_WORLD, &requests[1]);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
		MPI_Sendrecv(out, 3, MPI_DOUBLE, next, 3, in, 3, MPI_DOUBLE, previous, 3, MPI_COMM_WORLD,
		             MPI_STATUS_IGNORE);
		MPI_Startall(2, persistent);
		MPI_Waitall(2, persistent, MPI_STATUSES_IGNORE);
		MPI_Bcast(out, 1, MPI_DOUBLE, 0, reversed);
		MPI_Iallreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, requests);
		MPI_Wait(requests, MPI_STATUS_IGNORE);
	}
	MPI_Finalize();
	return sum < 0;
}
