/* With mixed.F90: MPI is started in C, and a receive that Fortran posted is completed in C. */
#include <mpi.h>

void receive_in_fortran(MPI_Fint *request);

int main(int argc, char **argv)
{
	int rank, data[3] = {0};
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int tag = 1; rank == 0 && tag <= 3; tag++)
		MPI_Send(data, tag, MPI_INT, 1, tag, MPI_COMM_WORLD);
	if (rank == 1) {
		MPI_Fint handle;
		receive_in_fortran(&handle);
		MPI_Request request = MPI_Request_f2c(handle);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
	}
	MPI_Finalize();
	return 0;
}
