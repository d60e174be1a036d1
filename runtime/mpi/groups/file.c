/* file.c: reads and writes, and the calls that all who opened a file make together. */
#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/behaviour.h"
#include "runtime/mpi/groups/attachment.h"
#include "runtime/mpi/messages/request.h"

static struct handle_map files;

static uint64_t handle_of(const struct mpi_call *call)
{
	return call->file ? HANDLE_KEY(ARGUMENT_HANDLE(call, MPI_File, PMPI_File_f2c, call->file, 0)) : 0;
}

static void keep_file(struct mpi_call *call)
{
	attachment_keep(call, &files, call->error == MPI_SUCCESS ? handle_of(call) : 0);
}

static void describe_closing(struct mpi_call *call)
{
	attachment_describe_freeing(call, &files, handle_of(call));
}

static void forget_file(struct mpi_call *call)
{
	attachment_forget(call, &files);
}

static void describe_together(struct mpi_call *call)
{
	link_member(call, attachment_find(&files, handle_of(call)));
}

static void describe_transfer(struct mpi_call *call)
{
	if (!call->hidden)
		details_add_value(call, TYPE_MPI_IO_SIZE, argument_bytes(call, &call->send, 0));
}

static void describe_transfer_all(struct mpi_call *call)
{
	describe_transfer(call);
	describe_together(call);
}

static void keep_transfer_all(struct mpi_call *call)
{
	if (attachment_find(&files, handle_of(call)))
		request_keep_collective(call);
	else
		request_keep_local(call);
}

BEHAVIOUR(file_open) = {.describe = attachment_describe_making, .absorb = keep_file};
BEHAVIOUR(file_close) = {.describe = describe_closing, .absorb = forget_file};
BEHAVIOUR(file_all) = {.describe = describe_together};
BEHAVIOUR(transfer) = {.describe = describe_transfer};
BEHAVIOUR(itransfer) = {.describe = describe_transfer, .conclude = request_keep_local};
BEHAVIOUR(transfer_all) = {.describe = describe_transfer_all};
BEHAVIOUR(itransfer_all) = {.describe = describe_transfer_all, .conclude = keep_transfer_all};
