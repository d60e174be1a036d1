/* Each rank puts numbers into the next rank's window, and flushes after every 16.
 * usage: mpirun -np 2 mpi_put [puts] */
#include <mpi.h>
#include <stdlib.h>

#include "timing.h"

enum { CELLS = 16 };

int main(int argc, char **argv)
{
	long puts = argc > 1 ? atol(argv[1]) : 2000000;
	double out[CELLS] = {0}, *cells;
	int rank, size;
	MPI_Win window;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Win_allocate(sizeof out, sizeof *out, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&cells, &window);
	MPI_Win_lock_all(0, window);
	int target = (rank + 1) % size;
	double start = now_ns();
	for (long i = 0; i < puts; i++) {
		MPI_Put(&out[i % CELLS], 1, MPI_DOUBLE, target, i % CELLS, 1, MPI_DOUBLE, window);
		if (i % CELLS == CELLS - 1)
			MPI_Win_flush(target, window);
	}
	if (rank == 0)
		report("put", puts, now_ns() - start);
	MPI_Win_unlock_all(window);
	MPI_Win_free(&window);
	return MPI_Finalize();
}
