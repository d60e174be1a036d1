#include "runtime/core/files/heartbeat.h"

#include "runtime/core/run/recording.h"
#include "runtime/core/system/bare_thread.h"
#include "runtime/core/system/clock.h"

static uint64_t first_ticks, first_ns;

static int beat(void *ticks)
{
	for (uint64_t elapsed = 0; recording_phase != PHASE_STOPPED;) {
		SYSTEM_CALL(SYS_nanosleep, &(struct timespec){.tv_nsec = (long)spool_heartbeat_ns(elapsed)});
		elapsed = clock_kernel_ns() - first_ns;
		*(_Atomic uint64_t *)ticks = clock_is_posix ? first_ticks + elapsed : clock_ticks();
	}
	return 0;
}

void heartbeat_start(_Atomic uint64_t *ticks)
{
	first_ns = clock_kernel_ns();
	*ticks = first_ticks = clock_ticks();
	bare_thread_start(beat, (void *)ticks);
}
