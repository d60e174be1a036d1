/* Rank 0 sends ten messages in each of three phases; a message's size is its number. Rank 1 receives them, but its
 * middle phase, which is in burst mode, starts two messages later and ends three earlier.
 * With an argument, the ranks first exchange so many messages, each with a tag of its own, in the run's first mode. */
#include <extrae_user_events.h>
#include <mpi.h>
#include <stdlib.h>

static void pass(int rank, int bytes, int tag)
{
	char buffer[64] = "";
	if (rank == 0)
		MPI_Send(buffer, bytes, MPI_CHAR, 1, tag, MPI_COMM_WORLD);
	else
		MPI_Recv(buffer, bytes, MPI_CHAR, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int tag = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0; tag > 0; tag--)
		pass(rank, 0, tag);
	Extrae_tracing_mode(0);
	for (int number = 1; number <= 30; number++) {
		if (number == (rank ? 13 : 11))
			Extrae_tracing_mode(1000000);
		if (number == (rank ? 18 : 21))
			Extrae_tracing_mode(0);
		pass(rank, number, 0);
	}
	MPI_Finalize();
	return 0;
}
