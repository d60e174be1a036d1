/* transfer.c: the sizes of one-sided accesses and of reads and writes. */
#include "events/types.h"
#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/behaviour.h"

/* The size is the target's: with MPI_NO_OP the origin's count and datatype are ignored. */
static void describe_access(struct mpi_call *call)
{
	if (call->send.peer == MPI_PROC_NULL)
		return;
	behaviour_add_value(call, TYPE_MPI_RMA_SIZE, argument_bytes(call, &call->receive, 0));
	behaviour_add_value(call, TYPE_MPI_RMA_TARGET, call->send.peer);
	behaviour_add_value(call, TYPE_MPI_RMA_ORIGIN, (intptr_t)call->sendbuf);
	behaviour_add_value(call, TYPE_MPI_RMA_DISPLACEMENT, call->displacement);
}

static void describe_atomic(struct mpi_call *call)
{
	call->receive.count = 1;
	call->receive.counts = NULL;
	describe_access(call);
}

static void describe_file(struct mpi_call *call)
{
	behaviour_add_value(call, TYPE_MPI_IO_SIZE, argument_bytes(call, &call->send, 0));
}

BEHAVIOUR(access) = {.describe = describe_access};
BEHAVIOUR(atomic) = {.describe = describe_atomic};
BEHAVIOUR(file) = {.describe = describe_file};
