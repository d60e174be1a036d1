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
	set_count(call, OP_ORDER, order);
}

void link_set_instance(struct mpi_call *call, uint64_t instance)
{
	link_memory.instance_block = link_block(call);
	set_count(call, OP_INSTANCE, instance);
}

/* A step that repeats is part of the details. Any other would make them differ at each access, so it gets a word. */
void link_access(struct mpi_call *call, struct spool_access access)
{
	struct link_memory *memory = &link_memory;
	uint64_t step = spool_word(0, (uint32_t)(access.displacement - memory->access.displacement),
	                           access.origin - memory->access.origin);
	struct spool_access reached = spool_access_after(memory->access, step);
	bool repeats = step == memory->step || !step;
	if (UNLIKELY(reached.origin != access.origin || reached.displacement != access.displacement ||
	             link_block(call) != memory->access_block)) {
		memory->access_block = link_block(call);
		link_write((uint64_t[]){spool_word(OP_ACCESS_BASE, 0, 0), access.origin, access.displacement}, 3);
		repeats = false;
	} else if (!repeats) {
		link_write(&(uint64_t){step | OP_ACCESS_STEP}, 1);
	}
	memory->access = access;
	memory->step = step;
	*details_add(call, 1) = (repeats ? step : 0) | OP_ACCESS;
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
