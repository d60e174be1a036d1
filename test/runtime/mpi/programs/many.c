/* Completes COUNT synchronous sends in one call, and then puts at irregular places. usage: many COUNT */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	int count = (int)strtol(argv[1], NULL, 10), *data = calloc((size_t)count, sizeof *data), *memory;
	MPI_Request *requests = calloc((size_t)count, sizeof(MPI_Request));
	MPI_Win window;
	MPI_Init(&argc, &argv);
	for (int i = 0; i < count; i++) {
		MPI_Issend(data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[i]);
		MPI_Recv(data + 1, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	}
	MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);

	MPI_Win_allocate((MPI_Aint)count * 4, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
	MPI_Win_lock_all(0, window);
	for (long i = 0; i < count; i++)
		MPI_Put(i % 1000 == 999 ? &count : data + i, 1, MPI_INT, 0, i < count / 2 ? i : i * i % count, 1,
		        MPI_INT, window);
	MPI_Win_unlock_all(window);
	MPI_Win_free(&window);
	MPI_Finalize();
	free(requests);
	free(data);
	return 0;
}
