/* constructor.c: the calls that make, change and free communicators. */
#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/behaviour.h"
#include "runtime/mpi/messages/request.h"

static void join_parent(struct mpi_call *call)
{
	communicator_hold_for(call);
	link_member(call, call->communicator);
}

/* For a call that the new communicator's members make, who are known only at its end. */
static void join_child(struct mpi_call *call)
{
	struct mpi_communicator *child = call->error == MPI_SUCCESS ? communicator_hold(argument_newcomm(call)) : NULL;
	link_member(call, child);
	communicator_release(child);
}

/* The attributes' callbacks may still use the communicator, so it stays in the table until the call is over. */
static void join_freed(struct mpi_call *call)
{
	call->comm = call->newcomm ? argument_newcomm(call) : MPI_COMM_NULL;
	join_parent(call);
}

BEHAVIOUR(duplicate) = {.describe = join_parent, .absorb = communicator_adopt_duplicate};
BEHAVIOUR(iduplicate) = {
	.describe = join_parent, .absorb = communicator_adopt_duplicate, .conclude = request_keep_collective};
BEHAVIOUR(derive) = {.describe = join_parent, .absorb = communicator_adopt_derived};
BEHAVIOUR(derive_group) = {
	.prepare = communicator_hold_for, .absorb = communicator_adopt_group, .conclude = join_child};
BEHAVIOUR(connect) = {.absorb = communicator_adopt_connected, .conclude = join_child};
BEHAVIOUR(connect_world) = {.describe = join_parent, .absorb = communicator_adopt_connected};
BEHAVIOUR(comm_change) = {.describe = join_parent};
BEHAVIOUR(comm_free) = {.describe = join_freed, .absorb = communicator_forget};
