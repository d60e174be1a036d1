/* Passes a number round the ranks, with recording paused on rank 0 for `hidden` steps between two shown ones.
 * usage: ring [hidden] */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	int rank, size, out[2] = {0}, in[2];
	long hidden = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (long step = 0; step < hidden + 2; step++) {
		if (rank == 0 && hidden && (step == 1 || step == hidden + 1))
			MPI_Pcontrol(step > 1);
		MPI_Sendrecv(out, step > hidden ? 2 : 1, MPI_INT, (rank + 1) % size, 7, in, 2, MPI_INT,
		             (rank + size - 1) % size, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	}
	MPI_Finalize();
	return 0;
}
