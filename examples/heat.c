/* Heat in a plate, on MPI ranks with OpenMP threads. Cells near the burner react, which is costly, and the burner lies
 * in the first rows of rank 0: so one thread works while the other threads and ranks wait. doc/tutorial.md mends that.
 * usage: mpirun -np 2 heat [STEPS] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 256, COLUMNS = 1024, BURNER_ROWS = 48, REACTION_STEPS = 8 };

/* Rows 0 and ROWS + 1 are copies of the neighbours' edges. */
typedef double plate[ROWS + 2][COLUMNS];
static plate plates[2];

static void exchange_edges(plate now, int above, int below)
{
#pragma pomp inst begin(exchange)
	MPI_Request requests[4];
	MPI_Irecv(now[0], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
	MPI_Irecv(now[ROWS + 1], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[1]);
	MPI_Isend(now[1], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
	MPI_Isend(now[ROWS], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[3]);
	MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
#pragma pomp inst end(exchange)
}

static double react(double heat)
{
	for (int i = 0; i < REACTION_STEPS; i++)
		heat += exp(-heat / 100) / REACTION_STEPS;
	return heat;
}

/* Returns the heat in this rank's rows. */
static double diffuse(plate now, plate next, int first_row)
{
	double total = 0;
#pragma pomp inst begin(diffuse)
#pragma omp parallel for schedule(static) reduction(+ : total)
	for (int row = 1; row <= ROWS; row++) {
		for (int column = 1; column < COLUMNS - 1; column++) {
			double heat = (now[row - 1][column] + now[row + 1][column] + now[row][column - 1] +
			               now[row][column + 1]) /
			              4;
			next[row][column] = first_row + row <= BURNER_ROWS ? react(heat) : heat;
			total += next[row][column];
		}
	}
#pragma pomp inst end(diffuse)
	return total;
}

int main(int argc, char **argv)
{
	int rank, size, provided, steps = argc > 1 ? atoi(argv[1]) : 100;
	MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);

	double total = 0;
	for (int step = 0; step < steps; step++) {
#pragma pomp inst begin(step)
		exchange_edges(plates[step % 2], rank ? rank - 1 : MPI_PROC_NULL,
		               rank + 1 < size ? rank + 1 : MPI_PROC_NULL);
		double mine = diffuse(plates[step % 2], plates[1 - step % 2], rank * ROWS);
		MPI_Allreduce(&mine, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#pragma pomp inst end(step)
	}
	if (rank == 0)
		printf("heat after %d steps: %.1f\n", steps, total);
	MPI_Finalize();
	return 0;
}
