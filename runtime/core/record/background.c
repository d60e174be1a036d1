#include "runtime/core/record/background.h"

#include <pthread.h>
#include <stdlib.h>

#include "runtime/core/record/thread.h"
#include "runtime/core/system/bare_thread.h"
#include "runtime/core/system/kernel_file.h"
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

/* A program whose main thread called pthread_exit ends with its last thread. Until then the kernel counts the main
 * thread, as a zombie. */
static bool program_has_no_threads(void)
{
	enum { FIELDS_FROM_STATE_TO_THREADS = 17 };
	char status[1024];
	const char *field = strrchr(kernel_file_read("/proc/self/stat", status, sizeof status), ')');
	if (!field || field[2] != 'Z')
		return false;
	for (int i = 0; field && i <= FIELDS_FROM_STATE_TO_THREADS; i++)
		field = strchr(field + 1, ' ');
	return field && strtol(field, NULL, 10) <= 1 + background_count();
}

bool background_sleep(uint64_t ns)
{
	for (uint64_t step; ns && recording_phase != PHASE_STOPPED; ns -= step) {
		step = ns < CLOCK_SECOND ? ns : CLOCK_SECOND;
		nanosleep(&(struct timespec){(time_t)(step / CLOCK_SECOND), (long)(step % CLOCK_SECOND)}, NULL);
		if (program_has_no_threads())
			return false;
	}
	return recording_phase != PHASE_STOPPED;
}
