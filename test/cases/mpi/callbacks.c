/* MPI called from MPI's callbacks: no call nests, no later message shifts, and rank 1 may wait for a message that rank 0
 * sends only from within MPI_Finalize.
 * run: ranks=2
 * expect: event 50000001 1 1
 * expect: event 50000003 25 2
 * expect: message 0 1 1 8 1
 * expect: messages 1
 * expect: said sends 0 */
#include <mpi.h>
#include <stddef.h>

static int rank, data[2];

static int say_goodbye(MPI_Comm comm, int keyval, void *inner, void *extra)
{
	if (inner)
		MPI_Comm_free(inner);
	return rank == 0 ? MPI_Send(data, 1, MPI_INT, 1, 1, MPI_COMM_WORLD) : MPI_SUCCESS;
}

int main(int argc, char **argv)
{
	int keyval;
	MPI_Comm outer, inner;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &keyval, NULL);
	MPI_Comm_dup(MPI_COMM_WORLD, &outer);
	MPI_Comm_dup(MPI_COMM_WORLD, &inner);
	MPI_Comm_set_attr(outer, keyval, &inner);
	MPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
	MPI_Comm_free(&outer);
	if (rank == 0)
		MPI_Send(data, 2, MPI_INT, 1, 1, MPI_COMM_WORLD);
	for (int i = 0; rank == 1 && i < 3; i++)
		MPI_Recv(data, 2, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Finalize();
	return 0;
}
