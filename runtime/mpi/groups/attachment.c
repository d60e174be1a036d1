#include "runtime/mpi/groups/attachment.h"

void attachment_describe_making(struct mpi_call *call)
{
	communicator_hold_for(call);
	link_member(call, call->communicator);
}

static void put(struct handle_map *table, uint64_t handle, struct mpi_communicator *group)
{
	world_lock();
	struct mpi_communicator *stale = handle_map_put(table, handle, &group->entry);
	world_unlock();
	world_begin_epoch();
	communicator_release(stale);
}

void attachment_keep(struct mpi_call *call, struct handle_map *table, uint64_t handle)
{
	struct mpi_communicator *group = communicator_attach(call->communicator, call->error == MPI_SUCCESS);
	if (group)
		put(table, handle, group);
}

void attachment_describe_freeing(struct mpi_call *call, struct handle_map *table, uint64_t handle)
{
	world_lock();
	call->communicator = handle_map_take(table, handle);
	world_unlock();
	world_begin_epoch();
	link_member(call, call->communicator);
}

void attachment_forget(struct mpi_call *call, struct handle_map *table)
{
	if (call->error == MPI_SUCCESS || !call->communicator)
		return;
	put(table, call->communicator->entry.key, call->communicator);
	call->communicator = NULL;
}
