#include "runtime/core/job.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "paraver-writer/file_io.h"
#include "paraver-writer/merge.h"
#include "paraver-writer/spool_folder.h"
#include "runtime/core/clock_sync.h"
#include "runtime/core/lock.h"
#include "runtime/core/say.h"
#include "runtime/core/spool.h"
#include "runtime/core/state.h"
#include "runtime/core/thread.h"
#include "runtime/core/window.h"
#include "runtime/modes/profile_job.h"

static void identify(uint64_t run, uint32_t rank, uint32_t ranks)
{
	struct hold hold;
	lock_take(&hold);
	state.identity.run = run;
	state.identity.rank = rank;
	state.identity.ranks = ranks;
	if (spool_path())
		spool_identify();
	lock_give(&hold);
}

/* A spawned job must not take the name that its parent was given. */
static void name_spawned_trace(void)
{
	char stem[PATH_MAX - 32];
	bool compressed = state.output[file_stem(state.output, ".prv.gz")];
	snprintf(stem, sizeof stem, "%.*s", (int)file_stem(state.output, compressed ? ".prv.gz" : ".prv"),
	         state.output);
	snprintf(state.output, sizeof state.output, "%s.spawned.prv%s", stem, compressed ? ".gz" : "");
	state.replace = false;
}

void job_join(struct transport *transport, int rank, int ranks, bool spawned)
{
	int error = errno;
	process_settings();
	struct thread *self = thread_acquire_unsettled();
	uint64_t run = transport ? state.own_run : state.identity.run;
	if (transport)
		transport->broadcast(transport, &run, sizeof run);
	identify(run, (uint32_t)rank, (uint32_t)ranks);
	state.joined = true;
	window_choose_ranks(NULL);
	if (spawned)
		name_spawned_trace();
	if (transport) {
		clock_sync(transport);
		say_held(transport);
	}
	thread_release(self);
	errno = error;
}

static void say_line(const char *message)
{
	say("%s", message);
}

/* The first process of the run to get here speaks for all that share its folder. */
static void leave_spool(const char *why)
{
	const char *file = spool_path() ? spool_path() : profile_job_leave();
	if (!file)
		return;
	if (state.identity.ranks > 1) {
		int fd = open(spool_left_path(file, state.identity.run).text, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC,
		              0666);
		if (fd < 0 && errno == EEXIST)
			return;
		if (fd >= 0)
			close(fd);
	}
	say("%s, so the spool is kept; finish with: %s", why,
	    spool_merge_command(state_shown(state.spool), state.replace ? state_shown(state.output) : NULL).text);
}

static bool note_leftover(const char *events, void *found)
{
	*(bool *)found = !spool_in_use(events);
	return !*(bool *)found;
}

static void merge(struct transport *transport)
{
	const char *end_time = getenv("SLURM_JOB_END_TIME");
	struct merge_file file = {.path = spool_readable_path()};
	struct merge_request request = {
		.files = &file,
		.file_count = file.path != NULL,
		.spool = state.spool,
		.shown_spool = state_shown(state.spool),
		.say = say_line,
		.output = state.output,
		.shown_from = state.start_folder,
		.replace = state.replace,
		.all_ranks_are_here = true,
		.deadline = end_time ? strtoull(end_time, NULL, 10) : 0,
	};
	enum merge_outcome outcome = transport ? merge_run(transport, &request) : merge_run_threads(&request, 0);

	bool leftover = false;
	if (file.path && outcome == MERGE_DONE && spool_tidy() && state.identity.rank == 0)
		spool_folder_visit(state.spool, note_leftover, &leftover);
	if (leftover)
		say("%s still holds an earlier run; merge it with: %s", request.shown_spool,
		    spool_merge_command(request.shown_spool, NULL).text);
}

void job_finish(struct transport *transport)
{
	int error = errno, cancellation;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
	if (transport) {
		struct thread *self = thread_acquire_unsettled();
		clock_sync(transport);
		thread_release(self);
	}
	process_end_recording();
	state.finished = true;
	say_held(transport);

	if (transport || state.identity.ranks <= 1)
		profile_job_finish(transport);
	uint64_t wanted = state.settings.merge;
	if (transport)
		transport->reduce(transport, &wanted, 1, REDUCE_MIN);
	if (!wanted)
		leave_spool("TRACECC_MERGE is off");
	else if (transport && transport->size > 1)
		merge(transport);
	else if (state.identity.ranks <= 1)
		merge(NULL);
	else
		leave_spool(state.settings.solo ? "TRACECC_SOLO is set" : "the program ended without MPI_Finalize");
	pthread_setcancelstate(cancellation, NULL);
	errno = error;
}

bool job_was_joined(void)
{
	return state.joined;
}

/* A child of vfork or clone has the parent's state but not its number. */
void job_leave(void)
{
	if (state.finished || state.identity.pid != (uint32_t)getpid())
		return;
	/* Without MPI, the processes that a launcher started are runs of their own. */
	if (!state.joined && state.settings.merge && !state.settings.solo && state.identity.ranks) {
		say_held(NULL);
		identify(state.own_run, 0, 0);
	}
	state.exits_early = state.joined;
	job_finish(NULL);
}

/* After the program's own destructors. */
__attribute__((destructor(101))) static void finish_at_exit(void)
{
	if (state.identity.pid)
		job_leave();
}
