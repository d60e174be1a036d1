#include "runtime/core/process/other_threads.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/system/file.h"
#include "runtime/core/record/background.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/record/thread.h"

enum { MOST_THREADS = 64, LEAST_MILLISECONDS = 50, LEAST_PART = 10 };

static struct thread_ids {
	long count, ids[MOST_THREADS];
} libraries;

static bool was_alone;
static clockid_t main_clock = CLOCK_PROCESS_CPUTIME_ID;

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
}

void other_threads_after_mpi(void)
{
	struct thread_ids found = {0};
	if (was_alone)
		file_list("/proc/self/task", add_if_unknown, &found);
	libraries = found;
}

bool other_threads_may_run(void)
{
	return !are_at_most(0);
}

/* -1 if the clock cannot be read, as in a forked child. */
static int64_t milliseconds_used(clockid_t clock)
{
	struct timespec used;
	return clock_gettime(clock, &used) == 0 ? used.tv_sec * 1000 + used.tv_nsec / 1000000 : -1;
}

void other_threads_note_untraced(void)
{
	int64_t own = milliseconds_used(main_clock), others = milliseconds_used(CLOCK_PROCESS_CPUTIME_ID) - own;
	/* A driver's threads do the work that the devices' rows show. */
	bool has_devices = recording_settings.record & (RECORD_OPENCL | RECORD_CUDA);
	if (own >= 0 && others >= LEAST_MILLISECONDS && others >= own / LEAST_PART && !has_devices)
		definition_note(PARAVER_NO_THREADS_NOTE ", though they worked; TRACECC_RECORD=+pthread shows them");
}

static void check_lone_row(void)
{
	struct thread *thread = rows_first && !rows_first->next ? thread_acquire() : NULL;
	if (thread) {
		other_threads_note_untraced();
		thread_release(thread);
	}
}

/* tracerun's library, if it is loaded, knows better which threads are traced, and makes the check itself. */
__attribute__((constructor(101))) static void start(void)
{
	static struct observer observer = {.finish = check_lone_row};
	if (gettid() == getpid())
		pthread_getcpuclockid(pthread_self(), &main_clock);
	if (!preload_declines)
		observer_add(&observer);
}
