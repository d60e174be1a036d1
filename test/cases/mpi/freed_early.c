/* A communicator, and receives, that are freed while open; a receive that is never waited for; a send that nobody
 * receives. None of them takes the partner of a later message, which is sent well after them.
 * run: ranks=2
 * expect: message 0 1 1 4 1
 * expect: waited 2 8 0..190
 * expect: waited 3 8 0..190
 * expect: message 0 1 2 8 1
 * expect: message 0 1 3 8 1
 * expect: message 0 1 4 8 1
 * expect: messages 4
 * expect: said sends 1 */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static int rank, data[5][2];
	MPI_Comm reversed, next;
	MPI_Request open, dropped;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
	if (rank == 0)
		MPI_Isend(data[0], 1, MPI_INT, 0, 1, reversed, &open);
	else
		MPI_Irecv(data[0], 1, MPI_INT, MPI_ANY_SOURCE, 1, reversed, &open);
	MPI_Barrier(reversed);
	MPI_Comm_free(&reversed);
	MPI_Comm_dup(MPI_COMM_WORLD, &next);
	MPI_Wait(&open, MPI_STATUS_IGNORE);

	if (rank == 1) {
		MPI_Irecv(data[1], 2, MPI_INT, 0, 2, next, &dropped);
		MPI_Request_free(&dropped);
		MPI_Irecv(data[2], 2, MPI_INT, 0, 3, next, &open);
		MPI_Irecv(data[3], 2, MPI_INT, 0, 4, next, &dropped);
		MPI_Cancel(&dropped);
		MPI_Request_free(&dropped);
	} else {
		MPI_Send(data[0], 1, MPI_INT, 1, 2, next);
		MPI_Send(data[0], 1, MPI_INT, 1, 3, next);
		MPI_Send(data[0], 1, MPI_INT, 1, 5, next);
		usleep(200000);
	}
	MPI_Barrier(next);
	for (int tag = 2; tag <= 4; tag++)
		if (rank == 0)
			MPI_Send(data[4], 2, MPI_INT, 1, tag, next);
		else
			MPI_Recv(data[4], 2, MPI_INT, 0, tag, next, MPI_STATUS_IGNORE);
	MPI_Finalize();
	return 0;
}
