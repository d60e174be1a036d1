/* The ranks that see each other in the rank store form a binomial tree, in which the lowest traced rank of each aligned
 * block represents the block. The list of traced ranks is gathered up the tree and sent down again. In a fully traced
 * job each rank reads log2(ranks) values. Nothing depends on timing: a rank waits only for ranks known to be traced.
 *
 * The messages travel in MPI_COMM_WORLD, yet the program cannot receive them. Each is received within MPI_Init, by
 * source and tag, and was sent before any of the program's messages from that rank. */
#include "runtime/mpi/job/traced_ranks.h"

#include <errno.h>
#include <limits.h>

#include "base/hash.h"
#include "paraver-writer/workers/mpi_transport.h"
#include "runtime/core/process/process.h"
#include "runtime/core/run/identity.h"
#include "runtime/mpi/common/abi.h"
#include "runtime/mpi/common/world.h"
#include "runtime/mpi/job/rank_store.h"
#include "runtime/mpi/job/slurm_count.h"

enum { TAG = 32767, NOBODY = -1 };

/* The first two numbers travel in one message, and the ranks in another. */
struct rank_list {
	int count, has_solo;
	int ranks[];
};

static const struct rank_store *store;
static bool has_posted;
static _Atomic bool is_starting; /* under another PMPI tool, one start passes our wrappers twice */

void traced_ranks_announce(void)
{
	if (world.has_joined || atomic_exchange(&is_starting, true))
		return;
	int error = errno;
	const struct settings *settings = process_settings();
	store = IS_OPEN_MPI ? &rank_store_pmix : &rank_store_hydra;
	has_posted = store->post(settings->solo ? RANK_SOLO : RANK_TRACED);
	/* Ranks that do not communicate take this as their run's ID. */
	if (has_posted && store->job_name)
		this_process.id.run = hash_text(0, store->job_name()) >> 1;
	if (!has_posted && !settings->solo)
		slurm_count_enter();
	errno = error;
}

void traced_ranks_started(void)
{
	int error = errno;
	if (atomic_exchange(&is_starting, false) && has_posted && store->started)
		store->started();
	errno = error;
}

/* Returns the lowest traced rank of a block, and notes solo ranks on the way. Some rank's search meets each of
 * those. */
static int first_traced(struct rank_list *list, long first, long count)
{
	for (long rank = first; rank < first + count && rank < world.size; rank++) {
		enum rank_status status = store->read((int)rank);
		if (status == RANK_TRACED)
			return (int)rank;
		list->has_solo |= status == RANK_SOLO;
	}
	return NOBODY;
}

static void pass(bool sends, int peer, void *numbers, int count)
{
	MPI_Request request;
	if (sends)
		PMPI_Isend(numbers, count, MPI_INT, peer, TAG, MPI_COMM_WORLD, &request);
	else
		PMPI_Irecv(numbers, count, MPI_INT, peer, TAG, MPI_COMM_WORLD, &request);
	mpi_wait_politely(&request);
}

/* The ranks are not sent if they are the whole world. */
static void send_list(int peer, struct rank_list *list)
{
	pass(true, peer, list, 2);
	if (list->count < world.size)
		pass(true, peer, list->ranks, list->count);
}

static void add_list_of(int peer, struct rank_list *list)
{
	struct rank_list head;
	pass(false, peer, &head, 2);
	if (head.count < world.size)
		pass(false, peer, list->ranks + list->count, head.count);
	list->count += head.count;
	list->has_solo |= head.has_solo;
}

static void gather_and_spread(struct rank_list *list)
{
	int parent = NOBODY, children[sizeof(int) * CHAR_BIT], child_count = 0;
	*list = (struct rank_list){.count = 1};
	list->ranks[0] = world.rank;
	for (long block = 1; parent == NOBODY && block < world.size; block *= 2) {
		int neighbour = first_traced(list, (world.rank ^ block) & -block, block);
		if (neighbour < world.rank)
			parent = neighbour;
		else
			add_list_of(children[child_count++] = neighbour, list);
	}
	if (parent != NOBODY) {
		send_list(parent, list);
		list->count = 0;
		add_list_of(parent, list);
	}
	while (child_count)
		send_list(children[--child_count], list);
}

static void make_communicator(const struct rank_list *list, MPI_Comm *traced)
{
	MPI_Group everyone, group;
	if (list->count == world.size) {
		PMPI_Comm_dup(MPI_COMM_WORLD, traced);
		return;
	}
	PMPI_Comm_group(MPI_COMM_WORLD, &everyone);
	PMPI_Group_incl(everyone, list->count, list->ranks, &group);
	PMPI_Comm_create_group(MPI_COMM_WORLD, group, TAG, traced);
	PMPI_Group_free(&group);
	PMPI_Group_free(&everyone);
}

static const char *connect_traced(MPI_Comm *traced)
{
	struct rank_list *list;
	/* Like MPI_Comm_dup, this ends the job if it fails, where malloc would leave the other ranks waiting. */
	PMPI_Alloc_mem((MPI_Aint)(sizeof *list + (size_t)world.size * sizeof(int)), MPI_INFO_NULL, &list);
	gather_and_spread(list);
	bool has_solo = list->has_solo;
	if (!has_solo)
		make_communicator(list, traced);
	PMPI_Free_mem(list);
	/* The solo ranks' files are in the spool too, so one merge afterwards gives one trace. */
	return has_solo ? "TRACECC_SOLO is set on some ranks" : NULL;
}

const char *traced_ranks_connect(MPI_Comm *traced)
{
	const struct settings *settings = process_settings();
	if (settings->solo)
		return "TRACECC_SOLO is set";
	if (has_posted && store->read(world.rank) == RANK_TRACED)
		return connect_traced(traced);
	if (world.size > 1 && !settings->all_traced && slurm_count_read() != world.size)
		return "it is not known whether all ranks are traced (TRACECC_ALL_TRACED=1 says that they are)";
	PMPI_Comm_dup(MPI_COMM_WORLD, traced);
	return NULL;
}
