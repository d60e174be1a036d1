/* Uses MPI, on two ranks, in ways that the wrappers see only in part.
 * usage: unshown self|world|reused|twins */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static int rank;
static char data[2];

static int swap(MPI_Comm comm, int keyval, void *value, void *extra)
{
	(void)comm, (void)keyval, (void)value, (void)extra;
	return MPI_Sendrecv_replace(data, 1, MPI_CHAR, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void swap_in_finalize(MPI_Comm comm)
{
	int keyval;
	MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, swap, &keyval, NULL);
	MPI_Comm_set_attr(comm, keyval, NULL);
}

/* Its rank 0 is the world's `sender`, which sends one byte more than that. */
static MPI_Comm use_unseen(int sender)
{
	MPI_Comm comm;
	PMPI_Comm_split(MPI_COMM_WORLD, 0, rank != sender, &comm);
	if (rank == sender)
		MPI_Send(data, sender + 1, MPI_CHAR, 1, 0, comm);
	else
		MPI_Recv(data, 2, MPI_CHAR, 0, 0, comm, MPI_STATUS_IGNORE);
	return comm;
}

int main(int argc, char **argv)
{
	const char *way = argv[1];
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (strcmp(way, "reused") == 0) {
		MPI_Comm first = use_unseen(0);
		PMPI_Comm_free(&first);
		use_unseen(1);
	} else if (strcmp(way, "twins") == 0) {
		use_unseen(0);
		use_unseen(0);
	} else {
		swap_in_finalize(strcmp(way, "self") == 0 ? MPI_COMM_SELF : MPI_COMM_WORLD);
	}
	MPI_Finalize();
	return 0;
}
