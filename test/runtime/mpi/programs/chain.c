/* Makes each communicator from the last, which it then frees. Both carry a message meanwhile.
 * usage: chain dup|split|group LENGTH */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
	char out[2] = {0}, in[2];
	MPI_Comm parent, child;
	MPI_Group everyone;
	MPI_Request request;
	MPI_Init(&argc, &argv);
	MPI_Comm_group(MPI_COMM_WORLD, &everyone);
	MPI_Comm_dup(MPI_COMM_WORLD, &parent);
	for (long left = atol(argv[2]); left; left--) {
		if (strcmp(argv[1], "dup") == 0)
			MPI_Comm_dup(parent, &child);
		else if (strcmp(argv[1], "split") == 0)
			MPI_Comm_split(parent, 0, 0, &child);
		else
			MPI_Comm_create_group(parent, everyone, 0, &child);
		MPI_Isend(out, 2, MPI_CHAR, 0, 0, parent, &request);
		MPI_Sendrecv(out, 1, MPI_CHAR, 0, 0, in, 1, MPI_CHAR, 0, 0, child, MPI_STATUS_IGNORE);
		MPI_Recv(in, 2, MPI_CHAR, 0, 0, parent, MPI_STATUS_IGNORE);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
		MPI_Barrier(child);
		MPI_Comm_free(&parent);
		parent = child;
	}
	MPI_Finalize();
	return 0;
}
