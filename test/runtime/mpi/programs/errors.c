/* Rank 1 prints every code, status and call of its error handler. Tag 1 is truncated three times; then it arrives. */
#include <mpi.h>
#include <setjmp.h>
#include <stdio.h>

static jmp_buf escape;
static int escaping;

static void handler(MPI_Comm *comm, int *code, ...)
{
	int class, size;
	MPI_Error_class(*code, &class);
	MPI_Comm_size(*comm, &size);
	printf("handler %d %d\n", class, size);
	if (escaping)
		longjmp(escape, 1);
}

static void show(const char *what, int code)
{
	int class;
	MPI_Error_class(code, &class);
	printf("%s %d\n", what, class);
}

static void misuse(MPI_Comm comm)
{
	int data[4] = {0};
	MPI_Request request;
	show("rank", MPI_Send(data, 1, MPI_INT, 77, 0, comm));
	show("tag", MPI_Isend(data, 1, MPI_INT, 0, -5, comm, &request));
	show("count", MPI_Irecv(data, -1, MPI_INT, 0, 0, comm, &request));
	show("type", MPI_Send(data, 1, MPI_DATATYPE_NULL, 0, 0, comm));
	show("collective type", MPI_Bcast(data, 1, MPI_DATATYPE_NULL, 0, comm));
	show("root", MPI_Gather(data, 1, MPI_INT, data + 1, 1, MPI_INT, 77, comm));
	MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
	MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
	show("communicator", MPI_Barrier(MPI_COMM_NULL));
	show("receive", MPI_Recv(data, 1, MPI_INT, 0, 0, MPI_COMM_NULL, MPI_STATUS_IGNORE));
	show("request", MPI_Wait(NULL, MPI_STATUS_IGNORE));
	show("requests", MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE));
	escaping = 1;
	if (!setjmp(escape))
		MPI_Send(data, 1, MPI_INT, 77, 0, comm);
	escaping = 0;
}

int main(int argc, char **argv)
{
	int rank, data[4] = {0};
	MPI_Comm comm;
	MPI_Errhandler errors;
	MPI_Request request;
	MPI_Status status = {.MPI_ERROR = 1234};

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_dup(MPI_COMM_WORLD, &comm);
	MPI_Comm_create_errhandler(handler, &errors);
	MPI_Comm_set_errhandler(comm, errors);
	if (rank == 0) {
		for (int i = 0; i < 4; i++)
			MPI_Send(data, i < 3 ? 2 : 3, MPI_INT, 1, 1, comm);
	} else {
		misuse(comm);
		show("blocking", MPI_Recv(data, 1, MPI_INT, 0, 1, comm, MPI_STATUS_IGNORE));
		MPI_Irecv(data, 1, MPI_INT, MPI_ANY_SOURCE, 1, comm, &request);
		show("wait", MPI_Wait(&request, MPI_STATUS_IGNORE));
		MPI_Irecv(data, 1, MPI_INT, 0, MPI_ANY_TAG, comm, &request);
		show("waitall", MPI_Waitall(1, &request, MPI_STATUSES_IGNORE));
		show("whole", MPI_Recv(data, 4, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &status));
		printf("status %d %d %d\n", status.MPI_SOURCE, status.MPI_TAG, status.MPI_ERROR);
	}
	MPI_Finalize();
	return 0;
}
