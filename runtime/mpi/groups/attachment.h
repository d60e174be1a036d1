/* attachment.h: windows and files. Each is a group of its own in the trace, with the members of its communicator. */
#ifndef RUNTIME_MPI_GROUPS_ATTACHMENT_H
#define RUNTIME_MPI_GROUPS_ATTACHMENT_H

#include "runtime/mpi/common/links.h"

/* NULL if no wrapper saw it made. It needs no hold: no thread may free it while another uses it. */
HOT_INLINE struct mpi_communicator *attachment_find(struct handle_map *table, uint64_t handle)
{
	world_lock();
	struct mpi_communicator *group = handle_map_get(table, handle);
	world_unlock();
	return group;
}

/* The steps of a call that makes one on `call->comm`. `handle` counts only if the call succeeded. */
void attachment_describe_making(struct mpi_call *call);
void attachment_keep(struct mpi_call *call, struct handle_map *table, uint64_t handle);

/* The steps of a call that frees one. It leaves the table first, since another thread may be given its handle. */
void attachment_describe_freeing(struct mpi_call *call, struct handle_map *table, uint64_t handle);
void attachment_forget(struct mpi_call *call, struct handle_map *table);

#endif
