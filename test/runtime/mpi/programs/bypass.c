/* Rank 0 sends to rank 1 with one tag. For each message, SIZES has a digit, and SENDS and RECEIVES have P where the call
 * goes through its PMPI_ name. If PACED is 1, each message is received before the next is sent.
 * usage: bypass SIZES SENDS RECEIVES PACED */
#include <mpi.h>

int main(int argc, char **argv)
{
	int rank;
	char data[9] = {0};
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; argv[1][i]; i++) {
		if (rank == 0)
			(argv[2][i] == 'P' ? PMPI_Send : MPI_Send)(data, argv[1][i] - '0', MPI_CHAR, 1, 0,
			                                           MPI_COMM_WORLD);
		else
			(argv[3][i] == 'P' ? PMPI_Recv : MPI_Recv)(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_WORLD,
			                                           MPI_STATUS_IGNORE);
		if (*argv[4] == '1')
			MPI_Barrier(MPI_COMM_WORLD);
	}
	return MPI_Finalize();
}
