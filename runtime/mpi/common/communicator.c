#include "runtime/mpi/common/communicator.h"

#include <limits.h>
#include <stdlib.h>

#include "runtime/core/record/thread.h"
#include "runtime/mpi/common/arguments.h"

/* The seeds of keys that are not derived from a parent's key. */
enum { ORIGIN_UNSEEN = SPOOL_WORLD + 1, ORIGIN_SELF, ORIGIN_CONNECTED, ORIGIN_DISTANT, ORIGIN_ATTACHED };

/* The trace distinguishes this many communicators with the same members and parent. Then their numbers repeat, so that
 * a loop that makes and frees them grows neither the merge's memory nor the trace's header. */
enum { SHOWN_SIBLINGS = 256 };

/* In a chain of communicators, each made from the last, the parent is new every time. From this generation on, the
 * parent is left out of the shown key. */
enum { SHOWN_GENERATIONS = 16 };

struct communicator_keys {
	uint64_t own, shown;
	unsigned generation, turn;
};

struct mpi_communicator communicator_world = {.key = SPOOL_WORLD, .shown_key = SPOOL_WORLD, .in_world_order = true};

_Atomic MPI_Group communicator_everyone;

static struct handle_map by_handle;
static struct handle_map repeats;

struct repeat_count {
	struct handle_entry entry; /* by the description */
	uint64_t count;
};

uint64_t communicator_count(uint64_t description)
{
	world_lock();
	struct repeat_count *repeat = handle_map_get(&repeats, description);
	if (!repeat && (repeat = calloc(1, sizeof *repeat)))
		handle_map_put(&repeats, description, &repeat->entry);
	uint64_t count = repeat ? ++repeat->count : 0;
	world_unlock();
	if (!count)
		world_out_of_memory();
	return count;
}

static bool translate(struct rank_group *members, MPI_Group group)
{
	PMPI_Group_size(group, &members->count);
	if (!(members->ranks = calloc(2 * (size_t)members->count + 1, sizeof(int)))) {
		members->count = 0;
		return false;
	}
	int *own_ranks = members->ranks + members->count;
	for (int i = 0; i < members->count; i++)
		own_ranks[i] = i;
	MPI_Group everyone = communicator_everyone;
	bool has_world = world.has_joined || !everyone;
	if (has_world)
		PMPI_Comm_group(MPI_COMM_WORLD, &everyone);
	PMPI_Group_translate_ranks(group, members->count, own_ranks, everyone, members->ranks);
	if (has_world)
		PMPI_Group_free(&everyone);
	for (int i = 0; i < members->count; i++)
		if (members->ranks[i] == MPI_UNDEFINED)
			members->ranks[i] = -1;
	return true;
}

void communicator_read_group(struct rank_group *list, MPI_Group group)
{
	free(list->ranks);
	if (!translate(list, group))
		world_out_of_memory();
}

static bool members_read(struct rank_group *members, MPI_Comm handle, bool remote)
{
	MPI_Group group;
	(remote ? PMPI_Comm_remote_group : PMPI_Comm_group)(handle, &group);
	bool is_read = translate(members, group);
	PMPI_Group_free(&group);
	return is_read;
}

static int members_lowest(const struct rank_group *members)
{
	int lowest = INT_MAX;
	for (int i = 0; i < members->count; i++)
		if (members->ranks[i] >= 0 && members->ranks[i] < lowest)
			lowest = members->ranks[i];
	return lowest;
}

/* Sets the position and the hash of the members. Both sides of an intercommunicator put the group with the lowest world
 * rank first. */
static void list_members(struct mpi_communicator *communicator, const struct rank_group *local,
                         const struct rank_group *remote)
{
	bool local_first = members_lowest(local) < members_lowest(remote);
	const struct rank_group *groups[] = {local_first ? local : remote, local_first ? remote : local};
	uint32_t listed = 0;
	for (int g = 0; g < 2; g++) {
		communicator->members = communicator_hash(communicator->members, (uint64_t)groups[g]->count);
		for (int i = 0; i < groups[g]->count; i++) {
			int rank = groups[g]->ranks[i];
			communicator->members = communicator_hash(communicator->members, (uint64_t)rank);
			if (rank == world.rank)
				communicator->position = listed;
			listed += rank >= 0;
		}
	}
}

static size_t bytes_of(bool in_world_order, int peers)
{
	return sizeof(struct mpi_communicator) + (in_world_order ? 0 : (size_t)peers * sizeof(int));
}

static struct mpi_communicator *assemble(MPI_Comm handle, const struct rank_group *local,
                                         const struct rank_group *remote)
{
	const struct rank_group *peers = remote->count ? remote : local;
	bool in_world_order = true;
	for (int i = 0; i < peers->count; i++)
		in_world_order &= peers->ranks[i] == i;
	struct mpi_communicator *communicator = malloc(bytes_of(in_world_order, peers->count));
	if (!communicator)
		return NULL;
	*communicator = (struct mpi_communicator){
		.size = local->count, .peers = peers->count, .inter = remote->count, .in_world_order = in_world_order};
	if (!in_world_order)
		memcpy(communicator->world_ranks, peers->ranks, (size_t)peers->count * sizeof(int));
	PMPI_Comm_rank(handle, &communicator->rank);
	list_members(communicator, local, remote);
	return communicator;
}

/* Asks the library for the members. Without memory, it ends the recording and returns NULL. */
static struct mpi_communicator *inspect(MPI_Comm handle)
{
	int inter;
	struct rank_group local = {0}, remote = {0};
	struct mpi_communicator *communicator = NULL;
	PMPI_Comm_test_inter(handle, &inter);
	if (members_read(&local, handle, false) && (!inter || members_read(&remote, handle, true)))
		communicator = assemble(handle, &local, &remote);
	free(local.ranks);
	free(remote.ranks);
	if (!communicator)
		world_out_of_memory();
	return communicator;
}

/* The keys of the `number`th communicator that was made from `origin`. */
static struct communicator_keys keys_of_sibling(struct communicator_keys origin, uint64_t number, uint64_t members)
{
	struct communicator_keys keys = {communicator_hash(communicator_hash(origin.own, number), members),
	                                 origin.shown, origin.generation,
	                                 (unsigned)((origin.turn + number) % SHOWN_SIBLINGS)};
	if (keys.generation < SHOWN_GENERATIONS)
		keys.generation++;
	else
		keys.shown = ORIGIN_DISTANT;
	keys.shown = communicator_hash(communicator_hash(keys.shown, keys.turn), members);
	return keys;
}

static struct communicator_keys keys_of(const struct mpi_communicator *parent)
{
	return (struct communicator_keys){parent->key, parent->shown_key, parent->generation, parent->turn};
}

/* Also takes the first hold. */
static void give_keys(struct mpi_communicator *communicator, struct communicator_keys keys)
{
	communicator->key = keys.own;
	communicator->shown_key = keys.shown;
	communicator->generation = keys.generation;
	communicator->turn = keys.turn;
	communicator->holders++;
	communicator->instance = (communicator_count(keys.shown) - 1) % (1 << 23) << 32;
	struct thread *thread = communicator->instance ? NULL : thread_acquire();
	if (thread) {
		definition_communicator(keys.shown, communicator->position);
		thread_release(thread);
	}
}

/* Puts the communicator in the table, which holds it from now on. */
static void adopt(struct mpi_communicator *communicator, MPI_Comm handle, struct communicator_keys keys)
{
	give_keys(communicator, keys);
	world_lock();
	struct mpi_communicator *stale = handle_map_put(&by_handle, HANDLE_KEY(handle), &communicator->entry);
	world_unlock();
	world_begin_epoch();
	communicator_release(stale);
}

/* Another thread may have been given the same handle by now. */
static void take_from_table(MPI_Comm handle, struct mpi_communicator *communicator)
{
	world_lock();
	bool is_there = handle_map_get(&by_handle, HANDLE_KEY(handle)) == communicator;
	if (is_there)
		handle_map_take(&by_handle, HANDLE_KEY(handle));
	world_unlock();
	world_begin_epoch();
	if (is_there)
		communicator_release(communicator);
}

static int forget_unseen(MPI_Comm handle, int keyval, void *communicator, void *extra)
{
	(void)keyval, (void)extra;
	take_from_table(handle, communicator);
	return MPI_SUCCESS;
}

/* A communicator that no wrapper saw made may also be freed unseen, and its handle reused for other members. */
static void watch_unseen(struct mpi_communicator *communicator, MPI_Comm handle)
{
	struct thread *thread = thread_acquire();
	bool is_in_callback = !thread || thread->inside > 1; /* attributes may be being deleted */
	thread_release(thread);
	if (!is_in_callback) {
		int keyval;
		PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_unseen, &keyval, NULL);
		PMPI_Comm_set_attr(handle, keyval, communicator);
		PMPI_Comm_free_keyval(&keyval);
	}
	unsigned namesakes = 0;
	world_lock();
	HANDLE_MAP_EACH (entry, &by_handle)
		namesakes += ((struct mpi_communicator *)entry)->key == communicator->key;
	world_unlock();
	if (namesakes > 1)
		world_warn("communicators with the same members were made through PMPI_ calls and cannot be told "
		           "apart, so their messages may have each other's partners");
}

struct mpi_communicator *communicator_find(MPI_Comm handle)
{
	if (!handle || handle == MPI_COMM_NULL)
		return NULL;
	world_lock();
	struct mpi_communicator *communicator = handle_map_get(&by_handle, HANDLE_KEY(handle));
	if (LIKELY(communicator))
		communicator->holders++;
	world_unlock();
	if (LIKELY(communicator))
		return communicator;

	/* No wrapper saw the communicator made, so its key can only come from the list of its members. */
	communicator = inspect(handle);
	if (communicator) {
		communicator->holders = 1;
		uint64_t key =
			communicator_hash(handle == MPI_COMM_SELF ? ORIGIN_SELF : ORIGIN_UNSEEN, communicator->members);
		adopt(communicator, handle, (struct communicator_keys){.own = key, .shown = key});
		if (handle != MPI_COMM_SELF)
			watch_unseen(communicator, handle);
	}
	return communicator;
}

void communicator_drop(struct mpi_communicator *communicator)
{
	world_lock();
	bool last = --communicator->holders == 0;
	world_unlock();
	if (!last)
		return;
	for (int which = 0; which < PEER_LISTS; which++)
		free(communicator->lists[which].ranks);
	free(communicator);
}

/* The new communicator, if this process got one. */
static struct mpi_communicator *inspect_result(const struct mpi_call *call)
{
	if (call->error != MPI_SUCCESS || argument_newcomm(call) == MPI_COMM_NULL)
		return NULL;
	return inspect(argument_newcomm(call));
}

/* Without memory, it ends the recording and returns NULL. */
static struct mpi_communicator *copy_members(const struct mpi_communicator *parent)
{
	struct mpi_communicator *copy = malloc(bytes_of(parent->in_world_order, parent->peers));
	if (!copy) {
		world_out_of_memory();
		return NULL;
	}
	*copy = (struct mpi_communicator){.members = parent->members,
	                                  .rank = parent->rank,
	                                  .size = parent->size,
	                                  .peers = parent->peers,
	                                  .position = parent->position,
	                                  .inter = parent->inter,
	                                  .in_world_order = parent->in_world_order};
	if (!copy->in_world_order)
		memcpy(copy->world_ranks, parent->world_ranks, (size_t)parent->peers * sizeof(int));
	return copy;
}

struct mpi_communicator *communicator_attach(struct mpi_communicator *parent, bool exists)
{
	uint64_t number = parent ? ++parent->attachments : 0;
	struct mpi_communicator *group = parent && exists ? copy_members(parent) : NULL;
	if (group)
		give_keys(group, keys_of_sibling(keys_of(parent), number,
		                                 communicator_hash(ORIGIN_ATTACHED, parent->members)));
	return group;
}

/* Asks the library nothing: the result of MPI_Comm_idup may not be used yet. */
void communicator_adopt_duplicate(struct mpi_call *call)
{
	struct mpi_communicator *parent = call->communicator;
	if (!parent)
		return;
	struct communicator_keys keys = keys_of_sibling(keys_of(parent), ++parent->children, parent->members);
	struct mpi_communicator *copy = call->error == MPI_SUCCESS ? copy_members(parent) : NULL;
	if (copy)
		adopt(copy, argument_newcomm(call), keys);
}

void communicator_adopt_derived(struct mpi_call *call)
{
	if (!call->communicator)
		return;
	/* All of the parent's members make such calls, in the same order. */
	uint64_t number = ++call->communicator->children;
	struct mpi_communicator *child = inspect_result(call);
	if (child)
		adopt(child, argument_newcomm(call),
		      keys_of_sibling(keys_of(call->communicator), number, child->members));
}

/* For a call that only the new communicator's members make. */
static void adopt_among_members(struct mpi_call *call, uint64_t origin, unsigned generation)
{
	struct mpi_communicator *child = inspect_result(call);
	if (!child)
		return;
	uint64_t description = communicator_hash(origin, child->members);
	struct communicator_keys keys = {description, description, generation, 0};
	adopt(child, argument_newcomm(call), keys_of_sibling(keys, communicator_count(description), child->members));
}

void communicator_adopt_group(struct mpi_call *call)
{
	const struct mpi_communicator *parent = call->communicator;
	if (parent)
		adopt_among_members(call, communicator_hash(~parent->shown_key, (uint64_t)call->send.tag),
		                    parent->generation);
}

void communicator_adopt_connected(struct mpi_call *call)
{
	adopt_among_members(call, ORIGIN_CONNECTED, 0);
}

void communicator_forget(struct mpi_call *call)
{
	if (call->error == MPI_SUCCESS && call->communicator)
		take_from_table(call->comm, call->communicator);
}
