#include "runtime/core/record/background.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/core/files/heartbeat.h"
#include "runtime/core/process/state.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/signals.h"

static _Atomic long helper_count;

static void *run(void *body)
{
	signals_block(SIGNALS_ALL);
	thread_exclude();
	helper_count++;
	((void (*)(void))body)();
	helper_count--;
	return NULL;
}

/* The thread inherits a mask that blocks all signals but the one that freezes. */
bool background_start(void (*body)(void))
{
	struct hold hold;
	pthread_t thread;
	hold_begin(&hold);
	bool started = pthread_create(&thread, NULL, run, (void *)body) == 0;
	if (started)
		pthread_detach(thread);
	hold_end(&hold);
	return started;
}

/* A program whose main thread called pthread_exit ends with its last thread. The main one is counted until then. */
static bool only_helpers_are_left(void)
{
	enum { FIELDS_FROM_STATE_TO_THREADS = 17 };
	char status[1024] = "";
	int fd = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	const char *field = read(fd, status, sizeof status - 1) > 0 ? strrchr(status, ')') : NULL;
	close(fd);
	if (!field || field[2] != 'Z')
		return false;
	for (int i = 0; field && i <= FIELDS_FROM_STATE_TO_THREADS; i++)
		field = strchr(field + 1, ' ');
	return field && strtol(field, NULL, 10) <= 1 + helper_count + heartbeat_is_running();
}

bool background_sleep(uint64_t ns)
{
	for (uint64_t step; ns && state.phase != PHASE_STOPPED; ns -= step) {
		step = ns < CLOCK_SECOND ? ns : CLOCK_SECOND;
		nanosleep(&(struct timespec){(time_t)(step / CLOCK_SECOND), (long)(step % CLOCK_SECOND)}, NULL);
		if (only_helpers_are_left())
			return false;
	}
	return state.phase != PHASE_STOPPED;
}
