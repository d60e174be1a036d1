/* Spawns two copies of itself. Each world passes one message within itself, and one crosses between them. */
#include <mpi.h>

int main(int argc, char **argv)
{
	int rank, data = 0;
	MPI_Comm other, both;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_get_parent(&other);
	int child = other != MPI_COMM_NULL;
	if (!child)
		MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
		               MPI_ERRCODES_IGNORE);
	if (rank == 0)
		MPI_Sendrecv_replace(&data, 1, MPI_INT, 0, 9, 0, 9, other, MPI_STATUS_IGNORE);
	MPI_Intercomm_merge(other, child, &both);
	if (rank == 0)
		MPI_Send(&data, 1, MPI_INT, 2 * child + 1, child, both);
	else
		MPI_Recv(&data, 1, MPI_INT, 2 * child, child, both, MPI_STATUS_IGNORE);
	MPI_Barrier(both);
	MPI_Comm_free(&both);
	MPI_Comm_disconnect(&other);
	MPI_Finalize();
	return 0;
}
