/* Random steps, each made from one place with few different arguments, on handles that are given out again with another
 * meaning. Both ranks draw the same numbers, and no outcome depends on timing. usage: repeats SEED STEPS */
#include <mpi.h>
#include <stdlib.h>

enum { MOST = 16 };

static MPI_Comm comm;
static MPI_Datatype derived;
static MPI_Win window;
static int out[MOST], in[4][MOST], *exposed, rank, peer;

static int draw(int choices)
{
	return rand() / 16 % choices; /* NOLINT(cert-msc30-c,cert-msc50-cpp) */
}

static void call_within(MPI_Comm *where, int *error, ...)
{
	(void)where, (void)error;
	MPI_Barrier(MPI_COMM_SELF);
}

static void make_handles(void)
{
	MPI_Errhandler handler;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_split(MPI_COMM_WORLD, 0, draw(2) ? rank : -rank, &comm);
	MPI_Comm_rank(comm, &rank);
	peer = !rank;
	MPI_Comm_create_errhandler(call_within, &handler);
	MPI_Comm_set_errhandler(comm, handler);
	MPI_Errhandler_free(&handler);
	MPI_Win_allocate(sizeof out, sizeof *out, MPI_INFO_NULL, comm, &exposed, &window);
}

static void make_datatype(void)
{
	MPI_Type_contiguous(1 + draw(3), MPI_INT, &derived);
	MPI_Type_commit(&derived);
}

static void exchange(int count, MPI_Datatype type)
{
	MPI_Request requests[5];
	MPI_Status statuses[5];
	int source = draw(2) ? peer : MPI_ANY_SOURCE, way = draw(4), index;
	for (int tag = 0; tag < 2; tag++)
		MPI_Irecv(in[tag], MOST, MPI_INT, source, tag, comm, &requests[tag]);
	for (int tag = 0; tag < 2; tag++)
		MPI_Issend(out, count, type, peer, tag, comm, &requests[2 + tag]);
	MPI_Isend(out, count, type, MPI_PROC_NULL, 0, comm, &requests[4]);
	if (way < 2)
		MPI_Waitall(5, requests, way ? statuses : MPI_STATUSES_IGNORE);
	for (int i = 0; way == 2 && i < 5; i++)
		MPI_Wait(&requests[4 - i], MPI_STATUS_IGNORE);
	for (int i = 0; way == 3 && i < 6; i++)
		MPI_Waitany(1, &requests[i % 5], &index, MPI_STATUS_IGNORE);
}

static void send_to_self(int count, MPI_Datatype type)
{
	MPI_Request requests[2];
	MPI_Irecv(in[0], MOST, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
	MPI_Isend(out, count, type, 0, 0, MPI_COMM_SELF, &requests[1]);
	MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* The blocking receive may overtake another. */
static void block(int count, MPI_Datatype type)
{
	MPI_Request earlier = MPI_REQUEST_NULL;
	int overtakes = !draw(4), tag = draw(2) ? 1 : MPI_ANY_TAG;
	if (overtakes)
		MPI_Irecv(in[1], MOST, MPI_INT, peer, 7, comm, &earlier);
	for (int turn = 0; turn < 2; turn++)
		if (turn == rank)
			MPI_Send(out, count, type, peer, 1, comm);
		else
			MPI_Recv(in[0], MOST, MPI_INT, peer, tag, comm, MPI_STATUS_IGNORE);
	MPI_Sendrecv(out, count, type, rank ? MPI_PROC_NULL : peer, 2, in[0], MOST, MPI_INT,
	             rank ? peer : MPI_PROC_NULL, 2, comm, MPI_STATUS_IGNORE);
	MPI_Sendrecv(out, count, type, peer, 3, in[0], MOST, MPI_INT, peer, 3, comm, MPI_STATUS_IGNORE);
	if (overtakes)
		MPI_Send(out, 1, MPI_INT, peer, 7, comm);
	MPI_Wait(&earlier, MPI_STATUS_IGNORE);
}

/* Sometimes the message is too long, and the error handler calls MPI. */
static void truncate_message(int count)
{
	if (rank)
		MPI_Recv(in[0], 2, MPI_INT, peer, 4, comm, MPI_STATUS_IGNORE);
	else
		MPI_Send(out, count, MPI_INT, peer, 4, comm);
}

static void persist(void)
{
	MPI_Request requests[2];
	MPI_Recv_init(in[0], MOST, MPI_INT, peer, 5, comm, &requests[0]);
	MPI_Ssend_init(out, 1, MPI_INT, peer, 5, comm, &requests[1]);
	for (int turn = 0; turn < 3; turn++) {
		if (turn != 1)
			MPI_Startall(2, requests);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
	}
	MPI_Request_free(&requests[0]);
	MPI_Request_free(&requests[1]);
}

static void collect(int count, MPI_Datatype type)
{
	MPI_Comm group = draw(3) ? comm : MPI_COMM_WORLD;
	int root = draw(2), in_place = draw(2), counts[] = {1 + draw(2), 1}, places[] = {0, 2}, own;
	MPI_Comm_rank(group, &own);
	MPI_Bcast(in[0], count, type, root, group);
	MPI_Allreduce(in_place ? MPI_IN_PLACE : out, in[0], count, MPI_INT, MPI_MAX, group);
	MPI_Gather(in_place && own == root ? MPI_IN_PLACE : out, in_place && own == root ? 0 : count, type, in, count,
	           type, root, group);
	MPI_Allgatherv(out, counts[own], MPI_INT, in, counts, places, MPI_INT, group);
}

static void put(void)
{
	int stride = draw(3);
	MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, window);
	for (int i = 0; i < 5; i++) {
		MPI_Put(out + i, 1, MPI_INT, peer, (MPI_Aint)i * stride, 1, MPI_INT, window);
		MPI_Win_flush(peer, window);
	}
	MPI_Win_unlock(peer, window);
}

static void step(void)
{
	int choice = draw(200), count = 1 + draw(3);
	MPI_Datatype type = draw(4) ? MPI_INT : derived;
	if (choice == 0) {
		MPI_Win_free(&window);
		MPI_Comm_free(&comm);
		make_handles();
	} else if (choice < 5) {
		MPI_Type_free(&derived);
		make_datatype();
	} else if (choice < 15) {
		MPI_Pcontrol(choice > 5);
	} else if (choice < 70) {
		exchange(count, type);
	} else if (choice < 90) {
		send_to_self(count, type);
	} else if (choice < 130) {
		block(count, type);
	} else if (choice < 140) {
		truncate_message(count);
	} else if (choice < 150) {
		persist();
	} else if (choice < 185) {
		collect(count, type);
	} else {
		put();
	}
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	srand((unsigned)atoi(argv[1]));
	make_handles();
	make_datatype();
	for (int left = atoi(argv[2]); left; left--)
		step();
	MPI_Pcontrol(1);
	MPI_Type_free(&derived);
	MPI_Win_free(&window);
	return MPI_Finalize();
}
