#include "runtime/core/process/untraced_threads.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "runtime/core/process/process.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/record/thread.h"

enum { LEAST_MILLISECONDS = 50, LEAST_PART = 10 };

static clockid_t main_clock = CLOCK_PROCESS_CPUTIME_ID;

/* -1 if the clock cannot be read, as in a forked child. */
static int64_t milliseconds_used(clockid_t clock)
{
	struct timespec used;
	return clock_gettime(clock, &used) == 0 ? used.tv_sec * 1000 + used.tv_nsec / 1000000 : -1;
}

void untraced_threads_note(void)
{
	int64_t own = milliseconds_used(main_clock), others = milliseconds_used(CLOCK_PROCESS_CPUTIME_ID) - own;
	/* A driver's threads do the work that the devices' rows show. */
	bool has_devices = process_settings()->record & (RECORD_OPENCL | RECORD_CUDA);
	if (own >= 0 && others >= LEAST_MILLISECONDS && others >= own / LEAST_PART && !has_devices)
		definition_note(PARAVER_NO_THREADS_NOTE ", though they worked; TRACECC_RECORD=+pthread shows them");
}

static void check_lone_row(void)
{
	struct thread *thread = process_has_begun() && !rows_next(rows_first) ? thread_acquire() : NULL;
	if (thread) {
		untraced_threads_note();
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
