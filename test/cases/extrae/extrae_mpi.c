/* Extrae's switches under MPI: messages that follow a gap keep their partners.
 * run: ranks=2
 * expect: event 50000002 * 2
 * expect: message 0 1 5 8 1
 * expect: messages 1
 * expect: event 1000 1 0
 * expect: event 1000 2 1
 */
#include <extrae.h>
#include <mpi.h>

static void pass(int rank, int count)
{
	int data[2] = {0};
	if (rank)
		MPI_Recv(data, 2, MPI_INT, 0, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	else
		MPI_Send(data, count, MPI_INT, 1, 5, MPI_COMM_WORLD);
	MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	int wrong = Extrae_is_initialized() != EXTRAE_INITIALIZED_MPI_INIT;
	Extrae_set_options(EXTRAE_ENABLE_ALL_OPTIONS & ~EXTRAE_MPI_OPTION);
	pass(rank, 1);
	Extrae_set_options(EXTRAE_ENABLE_ALL_OPTIONS);
	pass(rank, 2);
	Extrae_set_tracing_tasks(1, 1);
	Extrae_event(1000, rank + 1);
	MPI_Finalize();
	return wrong;
}
