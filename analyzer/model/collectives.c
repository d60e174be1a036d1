#include "analyzer/model/collectives.h"

enum { MAX_COMMUNICATORS = 1 << 16, MAX_MEMBERS = 1 << 19 };

/* The key is the application and the communicator's ID. */
struct communicator_instances {
	struct map_key key;
	struct collective instances[COLLECTIVES_KEPT];
};

/* The key is the communicator's index and the task. */
struct communicator_member {
	struct map_key key;
	uint64_t calls;
};

struct collectives collectives_new(const struct allocator *pool)
{
	return (struct collectives){MAP_WITH(pool, struct communicator_instances, MAX_COMMUNICATORS),
	                            MAP_WITH(pool, struct communicator_member, MAX_MEMBERS)};
}

struct collective_id collectives_join(struct collectives *collectives, const struct trace *trace, uint32_t task,
                                      int64_t communicator, int64_t value, uint64_t entered)
{
	struct communicator_instances *kept =
		map_get(&collectives->communicators, trace->tasks[task].application, (uint64_t)communicator);
	if (!kept)
		return (struct collective_id){0};
	uint32_t index = (uint32_t)(kept - (struct communicator_instances *)collectives->communicators.items);
	struct communicator_member *member = map_get(&collectives->members, index, task);
	if (!member)
		return (struct collective_id){0};

	/* If a trace starts within a collective, some tasks count one too few. That shows when a task would arrive at a
	 * barrier that another has left. */
	struct collective *instance = &kept->instances[++member->calls % COLLECTIVES_KEPT];
	if (instance->number == member->calls && instance->was_left && mpi_value_synchronizes(value))
		instance = &kept->instances[++member->calls % COLLECTIVES_KEPT];
	if (instance->number > member->calls)
		return (struct collective_id){0};
	if (instance->number < member->calls)
		*instance =
			(struct collective){.number = member->calls,
		                            .slot = index * COLLECTIVES_KEPT + (uint32_t)(instance - kept->instances)};

	instance->members++;
	if (entered >= instance->last_arrival) {
		instance->last_arrival = entered;
		instance->last_task = task;
	}
	return (struct collective_id){instance->number, instance->slot};
}

struct collective *collectives_find(const struct collectives *collectives, struct collective_id id)
{
	if (!id.number || id.slot / COLLECTIVES_KEPT >= collectives->communicators.count)
		return NULL;
	struct communicator_instances *kept = map_at(&collectives->communicators, id.slot / COLLECTIVES_KEPT);
	struct collective *instance = &kept->instances[id.slot % COLLECTIVES_KEPT];
	return instance->number == id.number ? instance : NULL;
}
