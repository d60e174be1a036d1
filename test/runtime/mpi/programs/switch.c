/* Rank 0 sends 1, 2, 3 and 4 bytes. Rank 1 switches modes while a receive that was overtaken is pending.
 * usage: switch "to bursts"|"to detail" */
#include <extrae.h>
#include <mpi.h>
#include <string.h>

enum { DETAIL = 0, BURSTS = 1000000 };

static char data[4], early[4];

static void receive(void)
{
	MPI_Recv(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
	int rank;
	MPI_Request pending;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (rank == 0) {
		for (int size = 1; size <= 4; size++)
			MPI_Send(data, size, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
	} else if (strcmp(argv[1], "to bursts") == 0) {
		MPI_Irecv(early, sizeof early, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &pending);
		receive();
		Extrae_tracing_mode(BURSTS);
		MPI_Wait(&pending, MPI_STATUS_IGNORE);
		receive();
		Extrae_tracing_mode(DETAIL);
		receive();
	} else {
		Extrae_tracing_mode(BURSTS);
		receive();
		MPI_Irecv(early, sizeof early, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &pending);
		receive();
		Extrae_tracing_mode(DETAIL);
		MPI_Wait(&pending, MPI_STATUS_IGNORE);
		receive();
	}
	MPI_Finalize();
	return 0;
}
