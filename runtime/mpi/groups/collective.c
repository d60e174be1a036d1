/* collective.c: the sizes, root, communicator and instance of a collective call. Arguments that MPI ignores are not read. */
#include "events/types.h"
#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/behaviour.h"
#include "runtime/mpi/common/repeat.h"
#include "runtime/mpi/common/repeat_kinds.h"
#include "runtime/mpi/groups/topology.h"
#include "runtime/mpi/messages/request.h"

struct collective_sizes {
	int64_t sent, received;
	bool root;
};

typedef struct collective_sizes measure(const struct mpi_call *call, const struct mpi_communicator *communicator);

/* A neighbourhood collective also lists its sources. */
HOT_INLINE void describe(struct mpi_call *call, measure *shape, bool has_sources)
{
	communicator_hold_for(call);
	struct mpi_communicator *communicator = call->communicator;
	if (UNLIKELY(!communicator))
		return;
	if (LIKELY(!call->hidden)) {
		struct collective_sizes traffic = shape(call, communicator);
		details_add_value(call, TYPE_MPI_SEND_SIZE, traffic.sent);
		details_add_value(call, TYPE_MPI_RECEIVE_SIZE, traffic.received);
		if (traffic.root)
			details_add_value(call, TYPE_MPI_ROOT, 1);
		details_add_communicator(call, TYPE_MPI_COMMUNICATOR, communicator->shown_key);
	}
	link_instance(call, communicator);
	if (has_sources && call->linked)
		link_peers(call, topology_sources(communicator, call->comm));
}

bool repeat_begin_collective(struct mpi_call *call, uint64_t key)
{
	const struct repeated_call *repeat = repeat_find(call, key);
	if (UNLIKELY(!repeat) || UNLIKELY(!link_knows_instance(call, repeat->communicator)) ||
	    !repeat_enter(call, repeat, repeat->entry))
		return false;
	link_memory.instance = ++repeat->communicator->instance;
	repeat_hold(repeat);
	return true;
}

/* Ranks may start their persistent collectives in any order, so each is a group of its own. */
static void keep_persistent(struct mpi_call *call, bool has_sources)
{
	struct mpi_communicator *group = communicator_attach(call->communicator, call->error == MPI_SUCCESS);
	if (!group)
		return;
	if (has_sources)
		topology_sources(group, call->comm);
	request_keep_persistent_collective(call, group);
}

/* Defines the behaviours of a collective's three forms from the function that follows. */
#define COLLECTIVE_WITH(name, has_sources)                                                       \
	static measure name;                                                                     \
	static void describe_##name(struct mpi_call *call)                                       \
	{                                                                                        \
		describe(call, name, has_sources);                                               \
	}                                                                                        \
	static void keep_##name(struct mpi_call *call)                                           \
	{                                                                                        \
		keep_persistent(call, has_sources);                                              \
	}                                                                                        \
	BEHAVIOUR(name) = {.describe = describe_##name};                                         \
	BEHAVIOUR(i##name) = {.describe = describe_##name, .conclude = request_keep_collective}; \
	BEHAVIOUR(name##_init) = {.describe = describe_##name, .conclude = keep_##name};         \
	static struct collective_sizes name(const struct mpi_call *call, const struct mpi_communicator *communicator)
#define COLLECTIVE(name) COLLECTIVE_WITH(name, false)

/* The bytes that a side has for, or from, all of its peers. */
static int64_t total(const struct mpi_call *call, const struct mpi_side *side, int peers)
{
	if (!side->counts)
		return peers ? argument_bytes(call, side, 0) * peers : 0;
	int64_t bytes = 0;
	for (int peer = 0; peer < peers; peer++)
		bytes += argument_bytes(call, side, peer);
	return bytes;
}

/* By the convention of Paraver's tools, a side with one count gives the size of one block. */
static int64_t outgoing(const struct mpi_call *call, const struct mpi_side *side, int peers)
{
	return total(call, side, side->counts ? peers : peers > 0);
}

static bool is_root(const struct mpi_call *call, const struct mpi_communicator *communicator)
{
	return call->root == (communicator->inter ? MPI_ROOT : communicator->rank);
}

/* In an intercommunicator, the root's group has no block of its own. */
static bool has_block(const struct mpi_call *call, const struct mpi_communicator *communicator)
{
	return !communicator->inter || call->root >= 0;
}

static int64_t leaf_bytes(const struct mpi_call *call, const struct mpi_communicator *communicator)
{
	return has_block(call, communicator) ? argument_bytes(call, &call->send, 0) : 0;
}

/* Data go from every rank's `block` side to the root's `spread` side. The root may pass MPI_IN_PLACE for its block. */
static struct collective_sizes fan_in(const struct mpi_call *call, const struct mpi_communicator *communicator,
                                      const struct mpi_side *block, const void *block_buffer,
                                      const struct mpi_side *spread)
{
	struct collective_sizes traffic = {.root = is_root(call, communicator)};
	if (traffic.root)
		traffic.received = total(call, spread, communicator->peers);
	if (has_block(call, communicator))
		traffic.sent = traffic.root && block_buffer == MPI_IN_PLACE
		                       ? argument_bytes(call, spread, communicator->rank)
		                       : argument_bytes(call, block, 0);
	return traffic;
}

static struct collective_sizes reversed(struct collective_sizes traffic)
{
	return (struct collective_sizes){traffic.received, traffic.sent, traffic.root};
}

COLLECTIVE(barrier)
{
	(void)call, (void)communicator;
	return (struct collective_sizes){0};
}

COLLECTIVE(reduce)
{
	if (is_root(call, communicator))
		return (struct collective_sizes){.received = argument_bytes(call, &call->send, 0), .root = true};
	return (struct collective_sizes){.sent = leaf_bytes(call, communicator)};
}

COLLECTIVE(bcast)
{
	return reversed(reduce(call, communicator));
}

COLLECTIVE(allreduce)
{
	(void)communicator;
	int64_t bytes = argument_bytes(call, &call->send, 0);
	return (struct collective_sizes){.sent = bytes, .received = bytes};
}

COLLECTIVE(reduce_scatter)
{
	return (struct collective_sizes){.sent = total(call, &call->send, communicator->size),
	                                 .received = argument_bytes(call, &call->send, communicator->rank)};
}

COLLECTIVE(gather)
{
	return fan_in(call, communicator, &call->send, call->sendbuf, &call->receive);
}

COLLECTIVE(scatter)
{
	return reversed(fan_in(call, communicator, &call->receive, call->recvbuf, &call->send));
}

COLLECTIVE(allgatherv)
{
	bool in_place = call->sendbuf == MPI_IN_PLACE && !communicator->inter;
	return (struct collective_sizes){
		.sent = argument_bytes(call, in_place ? &call->receive : &call->send, communicator->rank),
		.received = total(call, &call->receive, communicator->peers)};
}

COLLECTIVE(alltoall)
{
	const struct mpi_side *send = call->sendbuf == MPI_IN_PLACE ? &call->receive : &call->send;
	return (struct collective_sizes){.sent = outgoing(call, send, communicator->peers),
	                                 .received = total(call, &call->receive, communicator->peers)};
}

COLLECTIVE_WITH(neighbor, true)
{
	struct topology topology = topology_of(communicator, call->comm);
	return (struct collective_sizes){.sent = outgoing(call, &call->send, topology.destinations),
	                                 .received = total(call, &call->receive, topology.sources)};
}
