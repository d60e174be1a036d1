#include "runtime/core/process/job.h"

#include <errno.h>
#include <pthread.h>

#include "base/hash.h"
#include "runtime/core/files/last_out.h"
#include "runtime/core/files/paths.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/modes/profile_mode.h"
#include "runtime/core/process/clock_sync.h"
#include "runtime/core/process/family/children.h"
#include "runtime/core/process/merging.h"
#include "runtime/core/process/other_threads.h"
#include "runtime/core/process/process.h"
#include "runtime/core/process/streams.h"
#include "runtime/core/process/window.h"
#include "runtime/core/record/core_wait.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/say.h"

#define UNFINALIZED "the program ended without MPI_Finalize"

static const char *why_alone = UNFINALIZED;

static THREAD_LOCAL bool is_in_exit;

int __cxa_thread_atexit_impl(void (*destructor)(void *object), void *object, void *in_library);

/* exit destroys the caller's thread-local objects first of all. */
static void note_exit(void *unused)
{
	(void)unused;
	is_in_exit = true;
}

static void identify(uint64_t run, uint32_t rank, uint32_t ranks)
{
	HOLD(&core_lock);
	this_process.id.run = run;
	this_process.id.rank = rank;
	this_process.id.ranks = ranks;
	if (spool_path())
		spool_identify();
}

void job_expect(void)
{
	int error = errno;
	other_threads_before_mpi();
	errno = error;
}

void job_join(struct transport *transport, const char *obstacle, int rank, int ranks, bool spawned)
{
	int error = errno;
	why_alone = obstacle ? obstacle : UNFINALIZED;
	this_process.has_left_mpi = false;
	process_settings();
	struct thread *self = thread_acquire_unsettled();
	other_threads_after_mpi();
	__cxa_thread_atexit_impl(note_exit, NULL, (void *)&why_alone);
	uint64_t run = transport ? this_process.own_run : this_process.id.run;
	if (transport)
		transport->broadcast(transport, &run, sizeof run);
	identify(run, (uint32_t)rank, (uint32_t)ranks);
	this_process.has_joined = true;
	this_process.is_follower = transport ? transport->rank != 0 : rank != 0;
	window_choose_ranks(NULL);
	if (spawned)
		paths_tag_output("spawned");
	if (transport) {
		clock_sync(transport);
		say_held(transport);
	}
	if (transport && transport->rank == 0 && transport->size < ranks)
		say("%d of the job's %d ranks %s traced; the others are left alone.", transport->size, ranks,
		    transport->size == 1 ? "is" : "are");
	thread_release(self);
	core_wait_restart();
	errno = error;
}

/* The processes do not communicate. Without a launcher they agree on the first ID that no other job is using. */
void job_number(uint32_t rank, uint32_t ranks)
{
	if (this_process.has_joined)
		return;
	int error = errno;
	if (this_process.id.ranks != ranks)
		this_process.id.run = last_out_free_run(hash_word(0, ranks) >> 2, rank);
	job_join(NULL, "the program numbers its processes itself", (int)rank, (int)ranks, false);
	this_process.has_left_mpi = true;
	errno = error;
}

void job_finish(struct transport *transport)
{
	int error = errno, cancellation;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
	if (transport) {
		struct thread *self = thread_acquire_unsettled();
		core_wait_gather(transport);
		clock_sync(transport);
		thread_release(self);
	}
	process_end_recording(0);
	bool is_alone = !other_threads_may_run();
	streams_flush_all(is_alone);
	merging_finish((struct job_end){transport, why_alone, .cannot_wait = is_in_exit && !is_alone});
	pthread_setcancelstate(cancellation, NULL);
	errno = error;
}

void job_leave(void)
{
	if (children_parent_merges()) {
		process_end_recording(0);
		profile_mode_leave(true);
		recording_is_finished = true;
		say_held(NULL);
		return;
	}
	if (this_process.is_child) {
		this_process.is_follower = false;
		identify(this_process.own_run, 0, 0);
	} else if (!this_process.has_joined && (recording_settings.merge || recording_settings.mode == MODE_PROFILE)) {
		merging_deferred = children_files();
	}
	/* Without MPI, the processes that a launcher started are runs of their own. */
	if (!this_process.has_joined && recording_settings.merge && !recording_settings.solo && this_process.id.ranks) {
		say_held(NULL);
		identify(this_process.own_run, 0, 0);
	}
	process_end_recording(this_process.has_joined && !this_process.has_left_mpi ? CUT_EXITED : 0);
	merging_finish((struct job_end){NULL, why_alone, .is_at_exit = true, .last_merges = this_process.has_left_mpi});
}
