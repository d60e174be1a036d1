#include "paraver-writer/workers/mpi_transport.h"

#include <sched.h>
#include <string.h>
#include <time.h>

enum {
	SPINNING_POLLS = 64,   /* a round trip that measures the clocks ends within these */
	YIELDING_POLLS = 4096, /* after this many, the peer must be busy with a long task */
	NAP_NS = 50000,
};

static MPI_Comm comm_of(struct transport *transport)
{
	return ((struct mpi_transport *)transport)->comm;
}

void mpi_wait_politely(MPI_Request *request)
{
	for (unsigned long polls = 0;; polls++) {
		int done;
		PMPI_Test(request, &done, MPI_STATUS_IGNORE);
		if (done)
			return;
		if (polls > YIELDING_POLLS)
			nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
		else if (polls > SPINNING_POLLS)
			sched_yield();
	}
}

static void reduce(struct transport *transport, uint64_t *values, size_t count, enum reduction how)
{
	MPI_Op operation = how == REDUCE_SUM ? MPI_SUM : how == REDUCE_MIN ? MPI_MIN : MPI_MAX;
	MPI_Request request;
	PMPI_Iallreduce(MPI_IN_PLACE, values, (int)count, MPI_INT64_T, operation, comm_of(transport), &request);
	mpi_wait_politely(&request);
}

static void broadcast(struct transport *transport, void *data, size_t bytes)
{
	MPI_Request request;
	if (bytes > sizeof(uint64_t)) {
		PMPI_Ibcast(data, (int)bytes, MPI_BYTE, 0, comm_of(transport), &request);
	} else {
		/* A short broadcast is done as a reduction, which sends in both directions. At start-up, one extra
		 * message in one direction puts Open MPI's two queues between a pair of ranks out of step, which slows
		 * the program's own exchanges by up to a sixth. */
		if (transport->rank != 0)
			memset(data, 0, bytes);
		PMPI_Iallreduce(MPI_IN_PLACE, data, (int)bytes, MPI_BYTE, MPI_BOR, comm_of(transport), &request);
	}
	mpi_wait_politely(&request);
}

static void transpose(struct transport *transport, const uint64_t *out, uint64_t *in)
{
	MPI_Request request;
	PMPI_Ialltoall(out, 1, MPI_UINT64_T, in, 1, MPI_UINT64_T, comm_of(transport), &request);
	mpi_wait_politely(&request);
}

static void exchange(struct transport *transport, const struct parcel *out, size_t out_count, const struct parcel *in,
                     size_t in_count)
{
	/* On the stack, because a rank that failed to allocate would leave its peers waiting. */
	MPI_Request requests[in_count + out_count + 1];
	MPI_Comm comm = comm_of(transport);
	for (size_t i = 0; i < in_count; i++)
		PMPI_Irecv(in[i].data, (int)in[i].bytes, MPI_BYTE, in[i].peer, 0, comm, &requests[i]);
	for (size_t i = 0; i < out_count; i++)
		PMPI_Isend(out[i].data, (int)out[i].bytes, MPI_BYTE, out[i].peer, 0, comm, &requests[in_count + i]);
	for (size_t i = 0; i < in_count + out_count; i++)
		mpi_wait_politely(&requests[i]);
}

void mpi_transport_open(struct mpi_transport *mpi)
{
	mpi->transport = (struct transport){
		.reduce = reduce, .broadcast = broadcast, .transpose = transpose, .exchange = exchange};
	PMPI_Comm_rank(mpi->comm, &mpi->transport.rank);
	PMPI_Comm_size(mpi->comm, &mpi->transport.size);
}
