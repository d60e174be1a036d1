#include "runtime/mpi/job/membership.h"

#include <errno.h>

#include "paraver-writer/workers/mpi_transport.h"
#include "runtime/core/process/job.h"
#include "runtime/core/process/process.h"
#include "runtime/core/run/say.h"
#include "runtime/mpi/common/behaviour.h"
#include "runtime/mpi/common/communicator.h"
#include "runtime/mpi/job/sessions.h"
#include "runtime/mpi/job/slurm_count.h"
#include "runtime/mpi/job/traced_ranks.h"
#include "runtime/mpi/messages/poll.h"
#include "runtime/mpi/messages/request.h"

/* The standard lets MPI_COMM_SELF's callbacks communicate. MPICH then runs MPI_COMM_WORLD's, and lets them too. */
#define LAST_TO_LOSE_ATTRIBUTES (IS_OPEN_MPI ? MPI_COMM_SELF : MPI_COMM_WORLD)

static _Atomic bool init_was_seen, trace_is_written;
static _Atomic unsigned late_calls;
static struct mpi_transport connection;
static struct transport *transport; /* NULL if we must not communicate */

static int leave_job(MPI_Comm self, int keyval, void *value, void *extra)
{
	(void)self, (void)keyval, (void)value, (void)extra;
	bool records = recording_includes(RECORD_MPI);
	if (records)
		request_abandon_all();
	job_finish(transport);
	trace_is_written = records;
	if (transport)
		PMPI_Comm_free(&connection.comm);
	return MPI_SUCCESS;
}

static void learn_completed_send(void)
{
	MPI_Request sends[2];
	for (int i = 0; i < 2; i++)
		PMPI_Isend(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &sends[i]);
	world.completed_send = HANDLE_KEY(sends[0] == sends[1] ? sends[0] : MPI_REQUEST_NULL);
	for (int i = 0; i < 2; i++)
		PMPI_Wait(&sends[i], MPI_STATUS_IGNORE);
}

/* `obstacle` says why this rank must record alone. If it is NULL, the other traced ranks are looked for. */
static void join_job(const char *obstacle)
{
	int level, keyval, error = errno;
	MPI_Comm parent;
	PMPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
	PMPI_Comm_size(MPI_COMM_WORLD, &world.size);
	PMPI_Query_thread(&level);
	PMPI_Comm_get_parent(&parent);
	world.concurrent |= level == MPI_THREAD_MULTIPLE;
	communicator_world.rank = world.rank;
	communicator_world.position = (uint32_t)world.rank;
	communicator_world.size = communicator_world.peers = world.size;
	poll_start();
	learn_completed_send();
	if (!obstacle && !(obstacle = traced_ranks_connect(&connection.comm))) {
		mpi_transport_open(&connection);
		transport = &connection.transport;
	}
	job_join(transport, obstacle, world.rank, world.size, parent != MPI_COMM_NULL);
	slurm_count_leave();

	/* MPI_Finalize deletes attributes newest first. So the job ends after the program's own callbacks, for which
	 * other ranks may be waiting, and also when the program defines MPI_Finalize itself. */
	PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave_job, &keyval, NULL);
	PMPI_Comm_set_attr(LAST_TO_LOSE_ATTRIBUTES, keyval, NULL);
	PMPI_Comm_free_keyval(&keyval);
	world.has_joined = true;
	atomic_store_explicit(&world.known, true, memory_order_release);
	errno = error;
}

/* No call is sure to bring all ranks of such a program together, so each records alone, unless MPI_Init follows. */
static void join_through_session(const struct mpi_call *call)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int error = errno;
	membership_is_known();
	MPI_Group everyone = sessions_open(call);
	pthread_mutex_lock(&lock);
	world.concurrent = true;
	world_begin_epoch();
	if (!world.known && everyone != MPI_GROUP_NULL) {
		PMPI_Group_rank(everyone, &world.rank);
		PMPI_Group_size(everyone, &world.size);
		world.completed_send = HANDLE_KEY(MPI_REQUEST_NULL);
		poll_start();
		job_join(NULL, "the program uses MPI's sessions without MPI_Init", world.rank, world.size, false);
		atomic_store_explicit(&world.known, true, memory_order_release);
	}
	this_process.has_left_mpi = false;
	pthread_mutex_unlock(&lock);
	errno = error;
}

static void leave_session(struct mpi_call *call)
{
	int initialized;
	PMPI_Initialized(&initialized);
	if (!sessions_close(call) || initialized)
		return;
	poll_finish();
	request_abandon_all();
	this_process.has_left_mpi = true;
}

/* The other ranks may never get here, so this one cannot wait for them. */
static void join_late(void)
{
	join_job("MPI was started by the program's own MPI_Init or by PMPI_Init");
}

bool membership_discover(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int initialized, finalized;
	PMPI_Initialized(&initialized);
	PMPI_Finalized(&finalized);
	if (init_was_seen || !initialized || finalized)
		return false;
	pthread_once(&once, join_late);
	return true;
}

void membership_miss_message(void)
{
	if (trace_is_written)
		late_calls++;
}

static void expect_start(struct mpi_call *call)
{
	if (call->routine == ROUTINE_Init)
		init_was_seen = true;
	job_expect();
	traced_ranks_announce();
}

static void finish_start(struct mpi_call *call)
{
	traced_ranks_started();
	if (call->routine == ROUTINE_Init && call->error == MPI_SUCCESS && !world.has_joined)
		join_job(NULL);
	else if (call->routine == ROUTINE_Session_init && call->error == MPI_SUCCESS)
		join_through_session(call);
}

static void report_last_polls(struct mpi_call *call)
{
	if (!call->hidden)
		poll_finish();
}

static void report_late_calls(struct mpi_call *call)
{
	(void)call;
	if (late_calls)
		say("rank %d: point-to-point calls that callbacks of MPI_Finalize made after the trace was written, "
		    "whose "
		    "messages are left out: %u.",
		    world.rank, atomic_exchange(&late_calls, 0));
}

static void finish(void)
{
	slurm_count_leave();
	/* The process may hold a second copy of this module, which no call reaches. */
	if (this_process.has_joined || !recording_includes(RECORD_MPI))
		return;
	int initialized;
	PMPI_Initialized(&initialized);
	/* These ranks never meet, so each would repeat the warning. */
	if (initialized && !init_was_seen)
		(this_process.id.rank ? world_note : world_warn)(JOB_MPI_MISSED);
}

OBSERVER(.finish = finish)

BEHAVIOUR(init) = {.prepare = expect_start, .absorb = finish_start};
BEHAVIOUR(session_finalize) = {.prepare = leave_session};
BEHAVIOUR(finalize) = {.describe = report_last_polls, .absorb = report_late_calls};
