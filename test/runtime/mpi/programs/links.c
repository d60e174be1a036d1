/* Makes each kind of call that has links, on three ranks. usage: links PART */
#include <mpi.h>
#if defined OPEN_MPI && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define MPI_Barrier_init MPIX_Barrier_init
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif

static int rank, next, previous, out[3], in[3];
static MPI_Comm backwards; /* its ranks are 2, 1, 0 */
static MPI_Request requests[3];

static void messages(void)
{
	int found = 0, index;
	MPI_Message message;
	MPI_Issend(out, 1, MPI_INT, 2 - next, 5, backwards, &requests[0]);
	MPI_Issend(out, 1, MPI_INT, next, 6, MPI_COMM_WORLD, &requests[1]);
	MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, backwards, MPI_STATUS_IGNORE);
	while (!found)
		MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, backwards, &found, MPI_STATUS_IGNORE);
	MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, backwards, &message, MPI_STATUS_IGNORE);
	MPI_Mrecv(in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
	MPI_Irecv(in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[2]);
	for (found = 0; !found;)
		MPI_Request_get_status(requests[2], &found, MPI_STATUS_IGNORE);
	MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
	for (found = 0; !found;)
		MPI_Test(&requests[1], &found, MPI_STATUS_IGNORE);
	MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
	MPI_Sendrecv(out, 1, MPI_INT, 2 - next, 7, in, 1, MPI_INT, 2 - previous, 7, backwards, MPI_STATUS_IGNORE);

	MPI_Ssend_init(out, 1, MPI_INT, 2 - next, 8, backwards, &requests[0]);
	MPI_Recv_init(in, 1, MPI_INT, 2 - previous, 8, backwards, &requests[1]);
	MPI_Startall(2, requests);
	MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
	for (int i = 0; i < 2; i++)
		MPI_Request_free(&requests[i]);
}

static void collectives(void)
{
	MPI_Comm line, copy, among;
	MPI_Group group;
	MPI_Barrier(backwards);
	MPI_Pcontrol(rank != 1);
	MPI_Barrier(backwards);
	MPI_Pcontrol(1);
	MPI_Ibarrier(backwards, &requests[0]);
	MPI_Comm_idup(backwards, &copy, &requests[1]);
	MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
	MPI_Cart_create(backwards, 1, (int[]){3}, (int[]){0}, 0, &line);
	MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, line);
	MPI_Comm_group(copy, &group);
	MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &among);
	MPI_Comm_free(&among);

	/* The ranks start these in different orders. */
	MPI_Barrier_init(copy, MPI_INFO_NULL, &requests[rank % 2]);
	MPI_Allreduce_init(out, in, 1, MPI_INT, MPI_SUM, copy, MPI_INFO_NULL, &requests[1 - rank % 2]);
	for (int i = 0; i < 2; i++) {
		MPI_Startall(2, requests);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
	}
	for (int i = 0; i < 2; i++)
		MPI_Request_free(&requests[i]);
}

static MPI_Group only(int world_rank)
{
	MPI_Group world, group;
	MPI_Comm_group(MPI_COMM_WORLD, &world);
	MPI_Group_incl(world, 1, &world_rank, &group);
	return group;
}

static void windows(void)
{
	MPI_Win window;
	int *memory;
	MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, backwards, &memory, &window);
	MPI_Win_fence(0, window);
	MPI_Put(out, 3, MPI_INT, 2 - next, 0, 3, MPI_INT, window);
	MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
	MPI_Win_post(only(next), 0, window);
	MPI_Win_start(only(previous), 0, window);
	MPI_Get(in, 2, MPI_INT, 2 - previous, 1, 2, MPI_INT, window);
	MPI_Win_complete(window);
	MPI_Win_wait(window);
	MPI_Barrier(backwards);
	MPI_Win_lock(MPI_LOCK_SHARED, 2 - next, 0, window);
	MPI_Rput(out, 1, MPI_INT, 2 - next, 0, 1, MPI_INT, window, &requests[0]);
	MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
	MPI_Win_flush(2 - next, window);
	MPI_Win_unlock(2 - next, window);
	MPI_Win_free(&window);
}

static void files(void)
{
	MPI_File file;
	MPI_File_open(backwards, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
	MPI_File_write_at_all(file, 4 * rank, out, 1, MPI_INT, MPI_STATUS_IGNORE);
	MPI_File_write_at(file, 4 * rank, out, 1, MPI_INT, MPI_STATUS_IGNORE);
	MPI_File_iread_at(file, 4 * rank, in, 1, MPI_INT, &requests[0]);
	MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
	MPI_File_iwrite_at_all(file, 4 * rank, out, 1, MPI_INT, &requests[0]);
	MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
	MPI_File_close(&file);
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	next = (rank + 1) % 3;
	previous = (rank + 2) % 3;
	MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
	(*argv[1] == 'm' ? messages : *argv[1] == 'c' ? collectives : *argv[1] == 'w' ? windows : files)();
	return MPI_Finalize();
}
