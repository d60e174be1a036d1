/* Ends whose outcome the tracer cannot know. Rank 0 sends messages of 1, 2, 3 and 4 bytes on a tag, and rank 1 takes
 * them in the way that the argument names. A message on another tag goes before and after. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TAG = 1, OTHER_TAG = 2, MESSAGES = 4 };

static char buffers[MESSAGES][MESSAGES];

static void receive(int tag)
{
	MPI_Recv(buffers[0], MESSAGES, MPI_CHAR, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void send_all(void)
{
	MPI_Send(buffers[0], 1, MPI_CHAR, 1, TAG, MPI_COMM_WORLD);
	MPI_Barrier(MPI_COMM_WORLD);
	for (int size = 2; size <= MESSAGES; size++)
		MPI_Send(buffers[0], size, MPI_CHAR, 1, TAG, MPI_COMM_WORLD);
	MPI_Send(buffers[0], 1, MPI_CHAR, 1, OTHER_TAG, MPI_COMM_WORLD);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): requests are left open on purpose. */
static void receive_all(const char *way)
{
	MPI_Request second;
	receive(TAG);
	MPI_Irecv(buffers[1], MESSAGES, MPI_CHAR, strstr(way, "any") ? MPI_ANY_SOURCE : 0, TAG, MPI_COMM_WORLD,
	          &second);
	if (strstr(way, "cancel"))
		MPI_Cancel(&second);
	if (strstr(way, "free"))
		MPI_Request_free(&second);
	MPI_Barrier(MPI_COMM_WORLD);
	for (int left = strstr(way, "cancel") ? 3 : 2; left; left--)
		receive(TAG);
	receive(OTHER_TAG);
	if (strstr(way, "wait"))
		MPI_Wait(&second, MPI_STATUS_IGNORE);
	if (strstr(way, "kill"))
		raise(SIGKILL);
	if (strstr(way, "exit"))
		exit(1);
}

/* Libraries cancel a send, if ever, when it goes to the process itself. */
static void cancel_send(void)
{
	MPI_Request request;
	MPI_Status status;
	int cancelled;
	MPI_Issend(buffers[0], 1, MPI_CHAR, 0, TAG, MPI_COMM_WORLD, &request);
	MPI_Cancel(&request);
	MPI_Request_get_status(request, &cancelled, &status);
	if (!cancelled)
		receive(TAG);
	MPI_Wait(&request, &status);
	MPI_Test_cancelled(&status, &cancelled);
	MPI_Sendrecv(buffers[1], 2, MPI_CHAR, 0, TAG, buffers[2], 2, MPI_CHAR, 0, TAG, MPI_COMM_WORLD, &status);
	puts(cancelled ? "cancelled" : "sent");
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

int main(int argc, char **argv)
{
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (strcmp(argv[1], "send") == 0)
		cancel_send();
	else if (rank == 0)
		send_all();
	else
		receive_all(argv[1]);
	MPI_Finalize();
	return 0;
}
