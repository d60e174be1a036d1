/* A ring on a communicator from a session; twice, with a second session beside the first. With an argument, MPI_Init
 * follows. Where the library has them, it also makes the calls of MPI 4.1 that can wait. */
#include <mpi.h>
#include <stdio.h>

#ifdef MPI_SESSION_NULL
static MPI_Comm open_session(MPI_Session *session, const char *tag)
{
	MPI_Group group;
	MPI_Comm comm;
	MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session);
	MPI_Group_from_session_pset(*session, "mpi://WORLD", &group);
	MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
	MPI_Group_free(&group);
	return comm;
}

static void ring(MPI_Comm comm, int tag)
{
	int rank, size, in;
	MPI_Request requests[2];
	MPI_Comm_rank(comm, &rank);
	MPI_Comm_size(comm, &size);
	MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, tag, comm, &requests[0]);
	MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, tag, comm, &requests[1]);
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
	static char buffer[1024];
	int found = 0, indices[2];
	void *detached;
	MPI_Request flush;
	while (!found)
		MPI_Request_get_status_any(1, requests, indices, &found, MPI_STATUS_IGNORE);
	for (found = 0; !found;)
		MPI_Request_get_status_all(2, requests, &found, MPI_STATUSES_IGNORE);
	MPI_Request_get_status_some(2, requests, &found, indices, MPI_STATUSES_IGNORE);
	MPI_Comm_attach_buffer(comm, buffer, sizeof buffer);
	MPI_Comm_flush_buffer(comm);
	MPI_Comm_iflush_buffer(comm, &flush);
	MPI_Wait(&flush, MPI_STATUS_IGNORE);
	MPI_Comm_detach_buffer(comm, &detached, &size);
	puts("has MPI 4.1");
#endif
	MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
	MPI_Barrier(comm);
}

int main(int argc, char **argv)
{
	MPI_Session first, second;
	MPI_Comm comm = open_session(&first, "first");
	puts("has sessions");
	ring(comm, 1);
	if (argc > 1)
		MPI_Init(&argc, &argv);
	MPI_Comm other = argc > 1 ? MPI_COMM_WORLD : open_session(&second, "second"), copy;
	MPI_Comm_split(comm, 0, 0, &copy);
	ring(other, 2);
	ring(copy, 3);
	MPI_Comm_free(&copy);
	MPI_Comm_free(&comm);
	if (argc == 1) {
		MPI_Comm_free(&other);
		MPI_Session_finalize(&second);
	}
	MPI_Session_finalize(&first);
	return argc > 1 ? MPI_Finalize() : 0;
}
#else
int main(void)
{
	return 0;
}
#endif
