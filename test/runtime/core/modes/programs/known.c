/* Five steps, each of one 20 ms computation and 40 messages round a ring; then a million calls of a tiny function.
 * known.cpp and known.f90 do the same. */
#include <mpi.h>
#include <time.h>

static volatile int sink;

__attribute__((noinline)) static void solve(void)
{
	nanosleep(&(struct timespec){0, 20000000}, NULL);
}

__attribute__((noinline)) static void exchange(int rank, int ranks)
{
	int out[25] = {0}, in[25];
	for (int i = 0; i < 40; i++)
		MPI_Sendrecv(out, 25, MPI_INT, (rank + 1) % ranks, 7, in, 25, MPI_INT, (rank + ranks - 1) % ranks, 7,
		             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

__attribute__((noinline)) static void step(int rank, int ranks)
{
	solve();
	exchange(rank, ranks);
}

__attribute__((noinline)) static void tiny(void)
{
	sink++;
}

int main(void)
{
	int rank, ranks;
	MPI_Init(NULL, NULL);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	for (int i = 0; i < 5; i++)
		step(rank, ranks);
	for (int i = 0; i < 1000000; i++)
		tiny();
	MPI_Finalize();
	return 0;
}
