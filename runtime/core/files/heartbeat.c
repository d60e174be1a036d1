/* The C library does not know this thread. pthread_create calls malloc, which the first event may have interrupted, and
 * would put a serial program's malloc, stdio and shared_ptr on their slower, locking paths. So the thread has no
 * thread-local storage, and must call nothing but the kernel. */
#include "runtime/core/files/heartbeat.h"

#include <sched.h>

#include "runtime/core/run/recording.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/signals.h"

enum {
	STACK_BYTES = 16 << 10,
	THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM,
};

int __clone(int (*run)(void *argument), void *stack_top, int flags, void *argument, ...);

_Atomic bool heartbeat_is_running;
static uint64_t first_ticks, first_ns;

static int beat(void *ticks)
{
	for (uint64_t elapsed = 0; recording_phase != PHASE_STOPPED;) {
		SYSTEM_CALL(SYS_nanosleep, &(struct timespec){.tv_nsec = (long)spool_heartbeat_ns(elapsed)});
		elapsed = clock_kernel_ns() - first_ns;
		*(_Atomic uint64_t *)ticks = clock_is_posix ? first_ticks + elapsed : clock_ticks();
	}
	heartbeat_is_running = false;
	return 0;
}

void heartbeat_start(_Atomic uint64_t *ticks)
{
	static _Alignas(64) char stack[STACK_BYTES];
	first_ns = clock_kernel_ns();
	*ticks = first_ticks = clock_ticks();
	uint64_t blocked = signals_block(UINT64_MAX);
	heartbeat_is_running = __clone(beat, stack + sizeof stack, THREAD_FLAGS, (void *)ticks) > 0;
	signals_restore(blocked);
}
