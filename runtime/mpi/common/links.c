#include "runtime/mpi/common/links.h"

#include "runtime/mpi/common/behaviour.h"

THREAD_LOCAL struct link_memory link_memory;

void link_write(const uint64_t *words, size_t count)
{
	struct thread *thread = thread_acquire();
	if (thread) {
		thread_append(thread, words, count);
		thread_release(thread);
	}
}

/* Details that use one of the row's counts must be written before it is set anew. */
static void set_count(struct mpi_call *call, enum spool_operation operation, uint64_t count)
{
	for (unsigned at = 0; at < call->details.count; at += spool_length(spool_operation(call->details.words[at]))) {
		unsigned user = spool_operation(call->details.words[at]);
		if (operation == OP_ORDER ? user == OP_POST || user == OP_POST_ON : user == OP_NEXT_INSTANCE)
			details_spill(call);
	}
	link_write(&(uint64_t){spool_long_word(operation, count)}, 1);
}

void link_set_order(struct mpi_call *call, uint64_t order)
{
	call->key = 0;
	set_count(call, OP_ORDER, order);
}

void link_set_instance(struct mpi_call *call, uint64_t instance)
{
	link_memory.instance_block = link_block(call);
	link_memory.instance = instance;
	set_count(call, OP_INSTANCE, instance);
}

void link_found(struct mpi_call *call, const struct mpi_communicator *communicator, const MPI_Status *status)
{
	if (communicator_world_rank(communicator, status->MPI_SOURCE) < 0)
		return;
	link_peer(call, communicator, status->MPI_SOURCE);
	details_add_value(call, TYPE_MPI_TAG, status->MPI_TAG);
	if (call->behaviour->poll && communicator != &communicator_world)
		link_group(call, communicator);
}
