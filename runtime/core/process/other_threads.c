#include "runtime/core/process/other_threads.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/system/file.h"
#include "runtime/core/record/background.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/system/bare_thread.h"

enum { MOST_THREADS = 64, LEAST_NS = 50000000, LEAST_PART = 20 };

static struct thread_ids {
	long count, ids[MOST_THREADS];
} libraries, before_mpi, of_mpi; /* `of_mpi` appeared within MPI_Init; `libraries` cannot be the program's */

static bool was_alone;
static _Atomic uint64_t ended_ns; /* the CPU time of followed threads that have ended */
static _Atomic pid_t counting_process;

static bool is_idle_worker(long id)
{
	FOR_EACH_ROW (row)
		if (row->in_use && row->tid == id && row->row && row->slot.order < ORDER_OTHER)
			return !(row->slot.unwind_ticks ? row->slot.unwind_depth : row->depth);
	return false;
}

static bool add_if_unknown(const char *name, void *context)
{
	struct thread_ids *unknown = context;
	long id = strtol(name, NULL, 10), known = 0;
	while (known < libraries.count && libraries.ids[known] != id)
		known++;
	if (id && id != gettid() && known == libraries.count && !is_idle_worker(id))
		unknown->ids[unknown->count++] = id;
	return unknown->count < MOST_THREADS;
}

static bool are_at_most(long count)
{
	struct thread_ids unknown = {0};
	return file_list("/proc/self/task", add_if_unknown, &unknown) == 0 && unknown.count <= count;
}

void other_threads_before_mpi(void)
{
	was_alone = are_at_most(background_count());
	file_list("/proc/self/task", add_if_unknown, &before_mpi);
}

static struct thread_ids list_unknown(struct thread_ids known)
{
	struct thread_ids found = {0};
	libraries = known;
	file_list("/proc/self/task", add_if_unknown, &found);
	return found;
}

void other_threads_after_mpi(void)
{
	if (before_mpi.count < MOST_THREADS)
		of_mpi = list_unknown(before_mpi);
	libraries = was_alone ? list_unknown((struct thread_ids){0}) : (struct thread_ids){0};
}

bool other_threads_may_run(void)
{
	return !are_at_most(0);
}

/* 0 if the thread has gone. */
static uint64_t ns_used(clockid_t clock)
{
	struct timespec used;
	return clock_gettime(clock, &used) == 0 ? (uint64_t)used.tv_sec * CLOCK_SECOND + (uint64_t)used.tv_nsec : 0;
}

static uint64_t ns_used_by(long id)
{
	return ns_used(clock_of_thread(id));
}

/* The thread may be opening another; either will do. */
__attribute__((no_sanitize("thread"))) static uint32_t last_outermost_id(const struct thread *row)
{
	return row->frames[0];
}

/* Reading the last ID makes the definitions up to it visible to this thread. */
static const struct definition *last_outermost_frame(const struct thread *row)
{
	uint32_t id = last_outermost_id(row);
	return definition_of(id <= definition_last_id ? id : 0);
}

/* A thread is followed if its work lies in frames: it is an OpenMP worker, its start routine is shown, or its last
 * outermost frame was a region. A row with only samples or calls shows the time between them as idle. */
static bool is_followed(const struct thread *row)
{
	const struct definition *outermost = last_outermost_frame(row);
	return !row->row || role_is_region(type_role(outermost->type)) || outermost->type == TYPE_PTHREAD_FUNCTION ||
	       (!outermost->type && (outermost->state == STATE_RUNNING || outermost->state == STATE_SYNCHRONIZATION));
}

static void begin_thread(struct thread *thread)
{
	if (!thread->depth)
		thread->frames[0] = 0;
	if (counting_process != getpid()) {
		counting_process = getpid();
		ended_ns = 0;
	}
}

static void end_thread(struct thread *thread)
{
	if (thread->row && is_followed(thread))
		ended_ns += ns_used(CLOCK_THREAD_CPUTIME_ID);
}

static bool unfollowed_threads_worked(void)
{
	uint64_t total = ns_used(CLOCK_PROCESS_CPUTIME_ID), first = ns_used_by(getpid()), followed = first + ended_ns;
	uint64_t excused = bare_thread_cpu_ns();
	FOR_EACH_ROW (row)
		if (row->row && row->in_use && !row_is_device(row) && is_followed(row))
			followed += ns_used_by(row->tid);
	for (long i = 0; i < of_mpi.count; i++)
		excused += ns_used_by(of_mpi.ids[i]);
	uint64_t others = total > followed + excused ? total - followed - excused : 0;
	return first && others >= LEAST_NS && others >= followed / LEAST_PART;
}

/* Adds a note, so that no efficiency is computed as if those threads were absent or idle. */
static void note_unfollowed_threads(void)
{
	/* A driver's threads do the work that the devices' rows show, and Java's other threads compile and collect. */
	FOR_EACH_ROW (row)
		if (row_is_device(row) || last_outermost_frame(row)->type == TYPE_JAVA_THREAD)
			return;
	if (!rows_first || !unfollowed_threads_worked())
		return;
	struct thread *thread = thread_acquire();
	if (thread) {
		definition_note(PARAVER_NO_THREADS_NOTE
		                ", though they worked; TRACECC_RECORD=+pthread shows the program's own");
		thread_release(thread);
	}
}

/* Observers finish in the opposite order, so this one comes after those that may open the first row. */
__attribute__((constructor(101))) static void start(void)
{
	static struct observer observer = {.thread_begin = begin_thread,
	                                   .thread_end = end_thread,
	                                   .finish = note_unfollowed_threads,
	                                   .finishes_alone = true};
	observer_add_own(&observer);
}
