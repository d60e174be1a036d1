#include "runtime/core/record/background.h"

#include <pthread.h>

#include "runtime/core/record/thread.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/system/bare_thread.h"
#include "runtime/core/system/process_status.h"
#include "runtime/core/system/signals.h"

static _Atomic long running_count;

static void *run(void *body)
{
	signals_block(SIGNALS_ALL);
	thread_exclude();
	((void (*)(void))body)();
	running_count--;
	return NULL;
}

/* The new thread inherits a mask that blocks every signal but the one that freezes it (freeze.h). */
bool background_start(void (*body)(void))
{
	HOLD(NULL);
	pthread_t thread;
	bool started = pthread_create(&thread, NULL, run, (void *)body) == 0;
	if (started)
		pthread_detach(thread);
	running_count += started;
	return started;
}

long background_count(void)
{
	return running_count + bare_thread_count();
}

bool background_sleep(uint64_t ns)
{
	for (uint64_t step; ns && recording_phase != PHASE_STOPPED; ns -= step) {
		step = ns < CLOCK_SECOND ? ns : CLOCK_SECOND;
		/* A program whose main thread called pthread_exit ends with its last thread. */
		if (!bare_thread_sleep(step) || process_status_is_deserted(background_count(), &(int){0}))
			return false;
	}
	return recording_phase != PHASE_STOPPED;
}

void background_dismiss(void)
{
	enum { NAP_NS = 200000, MOST_NAPS = 25000 };
	long ours = background_count();
	if (!ours || this_process.id.pid != (uint32_t)getpid())
		return;
	long others = process_status().threads - ours;
	if (others > 1)
		return;
	bare_thread_dismiss();
	/* The kernel counts a thread for a moment after it has told of its end. */
	for (int naps = 0; naps < MOST_NAPS && (background_count() || process_status().threads > 1); naps++)
		SYSTEM_CALL(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS});
}

bool background_has_company(void)
{
	return process_status().threads - background_count() > 1;
}

void background_forget(void)
{
	running_count = 0;
	bare_thread_forget();
}
