/* The ranks that see each other on the board form a binomial tree, in which the lowest traced rank of each aligned block
 * stands for the block. Their list goes up the tree and the decision comes down. A fully traced job reads log2(ranks)
 * marks on a rank, and nothing depends on timing: a rank only ever waits for one that is known to be coming.
 *
 * The messages travel in MPI_COMM_WORLD, yet the program cannot meet them. Each is received by name within MPI_Init,
 * and was sent before any of the program's from that rank. */
#include "runtime/mpi/roll_call.h"

#include <errno.h>
#include <limits.h>

#include "paraver-writer/workers/mpi_transport.h"
#include "runtime/core/process/process.h"
#include "runtime/mpi/board.h"
#include "runtime/mpi/head_count.h"
#include "runtime/mpi/world.h"

enum { TAG = 32767, NOBODY = -1 };

/* A message is the start of this. */
struct roll {
	int count, has_solo;
	int ranks[];
};

#ifdef OPEN_MPI
static const struct board *const board = &board_pmix;
#else
static const struct board *const board = &board_hydra;
#endif

static bool has_posted;
static _Atomic bool is_starting; /* under another PMPI tool, one start passes our wrappers twice */

void roll_call_announce(void)
{
	if (world.known || atomic_exchange(&is_starting, true))
		return;
	int error = errno;
	const struct settings *settings = process_settings();
	has_posted = board->post(settings->solo ? MARK_SOLO : MARK_TRACED);
	if (!has_posted && !settings->solo)
		head_count_enter();
	errno = error;
}

void roll_call_started(void)
{
	int error = errno;
	if (atomic_exchange(&is_starting, false) && has_posted && board->started)
		board->started();
	errno = error;
}

/* The lowest traced rank of a block. Every rank that takes no part is met by some rank's search. */
static int first_traced(struct roll *roll, long first, long count)
{
	for (long rank = first; rank < first + count && rank < world.size; rank++) {
		enum mark mark = board->read((int)rank);
		if (mark == MARK_TRACED)
			return (int)rank;
		roll->has_solo |= mark == MARK_SOLO;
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

/* Nobody needs a list of the whole world. */
static void send_roll(int peer, struct roll *roll)
{
	pass(true, peer, roll, 2);
	if (roll->count < world.size)
		pass(true, peer, roll->ranks, roll->count);
}

static void add_roll_of(int peer, struct roll *roll)
{
	struct roll head;
	pass(false, peer, &head, 2);
	if (head.count < world.size)
		pass(false, peer, roll->ranks + roll->count, head.count);
	roll->count += head.count;
	roll->has_solo |= head.has_solo;
}

static void gather_and_spread(struct roll *roll)
{
	int parent = NOBODY, children[sizeof(int) * CHAR_BIT], child_count = 0;
	*roll = (struct roll){.count = 1};
	roll->ranks[0] = world.rank;
	for (long block = 1; parent == NOBODY && block < world.size; block *= 2) {
		int neighbour = first_traced(roll, (world.rank ^ block) & -block, block);
		if (neighbour < world.rank)
			parent = neighbour;
		else
			add_roll_of(children[child_count++] = neighbour, roll);
	}
	if (parent != NOBODY) {
		send_roll(parent, roll);
		roll->count = 0;
		add_roll_of(parent, roll);
	}
	while (child_count)
		send_roll(children[--child_count], roll);
}

static void make_communicator(const struct roll *roll, MPI_Comm *traced)
{
	MPI_Group everyone, group;
	if (roll->count == world.size) {
		PMPI_Comm_dup(MPI_COMM_WORLD, traced);
		return;
	}
	PMPI_Comm_group(MPI_COMM_WORLD, &everyone);
	PMPI_Group_incl(everyone, roll->count, roll->ranks, &group);
	PMPI_Comm_create_group(MPI_COMM_WORLD, group, TAG, traced);
	PMPI_Group_free(&group);
	PMPI_Group_free(&everyone);
}

static const char *call_roll(MPI_Comm *traced)
{
	struct roll *roll;
	/* Like MPI_Comm_dup, this ends the job if it fails, where malloc would leave the other ranks waiting. */
	PMPI_Alloc_mem((MPI_Aint)(sizeof *roll + (size_t)world.size * sizeof(int)), MPI_INFO_NULL, &roll);
	gather_and_spread(roll);
	bool has_solo = roll->has_solo;
	if (!has_solo)
		make_communicator(roll, traced);
	PMPI_Free_mem(roll);
	/* Their files are in the spool too, so one merge afterwards gives one trace. */
	return has_solo ? "TRACECC_SOLO is set on some ranks" : NULL;
}

const char *roll_call_take(MPI_Comm *traced)
{
	const struct settings *settings = process_settings();
	if (settings->solo)
		return "TRACECC_SOLO is set";
	if (has_posted && board->read(world.rank) == MARK_TRACED)
		return call_roll(traced);
	if (world.size > 1 && !settings->all_traced && head_count_read() != world.size)
		return "it is not known whether all ranks are traced (TRACECC_ALL_TRACED=1 says that they are)";
	PMPI_Comm_dup(MPI_COMM_WORLD, traced);
	return NULL;
}
