/* Rank 0 sends 8 bytes and then 4, by different calls: if one were missed, the other would get its partner. */
#include <mpi.h>

#ifdef FIRST_SEND
void FIRST_SEND(void);
#endif

int main(void)
{
	int rank, data[2] = {0};
	MPI_Init(0, 0);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (rank == 0) {
#ifdef FIRST_SEND
		FIRST_SEND();
#else
		MPI_Send(data, 2, MPI_INT, 1, 0, MPI_COMM_WORLD);
#endif
		MPI_Ssend(data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
	}
	for (int i = 0; rank == 1 && i < 2; i++)
		MPI_Recv(data, 2, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Barrier(MPI_COMM_WORLD);
	MPI_Finalize();
	return 0;
}
