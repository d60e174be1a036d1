/* What MPI-4 added, on two ranks. It prints the name of each part that the library has. */
#include <mpi.h>
#include <stdio.h>

#if MPI_VERSION < 4 && defined OPEN_MPI
#include <mpi-ext.h>
#ifdef OMPI_HAVE_MPI_EXT_PCOLLREQ
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif
#endif

static int rank, in[8], out[8];

static void run_twice(MPI_Request *request, int partitions)
{
	for (int round = 0; round < 2; round++) {
		MPI_Start(request);
#if MPI_VERSION >= 4
		if (partitions)
			MPI_Pready_range(0, partitions - 1, *request);
#else
		(void)partitions;
#endif
		MPI_Wait(request, MPI_STATUS_IGNORE);
	}
	MPI_Request_free(request);
}

int main(int argc, char **argv)
{
	MPI_Request request;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#if MPI_VERSION >= 4 || defined MPI_Allreduce_init
	puts("persistent");
	MPI_Allreduce_init(out, in, 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
	run_twice(&request, 0);
#endif
#if MPI_VERSION >= 4
	puts("standard");
	MPI_Comm twin;
	MPI_Comm_idup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &twin, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Sendrecv_c(out, 2, MPI_INT, !rank, 1, in, 8, MPI_INT, !rank, 1, twin, MPI_STATUS_IGNORE);
	MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, (MPI_Count[]){1, 2}, (MPI_Aint[]){0, 1}, MPI_INT, twin);
	MPI_Isendrecv(out, 3, MPI_INT, !rank, 2, in, 8, MPI_INT, !rank, 2, twin, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);

	/* An ordinary message with the same tag is sent first and received last. */
	if (rank == 0) {
		MPI_Send(out, 1, MPI_INT, 1, 3, twin);
		MPI_Psend_init(out, 4, 2, MPI_INT, 1, 3, twin, MPI_INFO_NULL, &request);
		run_twice(&request, 4);
	} else {
		MPI_Precv_init(in, 2, 4, MPI_INT, 0, 3, twin, MPI_INFO_NULL, &request);
		run_twice(&request, 0);
		MPI_Recv(in, 1, MPI_INT, 0, 3, twin, MPI_STATUS_IGNORE);
	}
#endif
	MPI_Finalize();
	return 0;
}
