/* Programs with one planted fault each. They sleep rather than compute, so that a loaded machine changes little.
 * usage: planted ranks|sender|root|threads|serial|lock */
#include <mpi.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 4, UNIT_US = 20000 };

static int rank;

static void work(int units)
{
	usleep((unsigned)(units * UNIT_US));
}

static void uneven_ranks(void)
{
#pragma pomp inst begin(even)
	work(2);
#pragma pomp inst end(even)
#pragma pomp inst begin(uneven)
	work(rank == 1 ? 6 : 1);
#pragma pomp inst end(uneven)
	MPI_Barrier(MPI_COMM_WORLD);
}

static void late_sender(void)
{
	int number = 0;
	work(1);
	if (rank == 1) {
#pragma pomp inst begin(prepare)
		work(5);
#pragma pomp inst end(prepare)
		MPI_Send(&number, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
	} else if (rank == 0) {
		MPI_Recv(&number, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	}
}

static void serial_root(void)
{
	int number = 0;
	work(1);
	MPI_Barrier(MPI_COMM_WORLD);
	if (rank == 0)
		work(5);
	MPI_Bcast(&number, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

static void uneven_threads(void)
{
#pragma omp parallel
	work(omp_get_thread_num() == 1 ? 6 : 1);
}

static void serial_code(void)
{
#pragma pomp inst begin(alone)
	work(5);
#pragma pomp inst end(alone)
#pragma omp parallel
	work(1);
}

static void contended_lock(void)
{
#pragma omp parallel
#pragma omp critical
	work(3);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*step)(void);
	} faults[] = {{"ranks", uneven_ranks},     {"sender", late_sender}, {"root", serial_root},
	              {"threads", uneven_threads}, {"serial", serial_code}, {"lock", contended_lock}};

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
		for (int step = 0; step < STEPS && strcmp(argv[1], faults[i].name) == 0; step++)
			faults[i].step();
	MPI_Finalize();
	return 0;
}
