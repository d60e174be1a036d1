#include "runtime/core/files/heartbeat.h"

#include "runtime/core/files/outbox.h"
#include "runtime/core/run/recording.h"
#include "runtime/core/system/bare_thread.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/process_status.h"

_Alignas(64) _Atomic uint32_t heartbeat_count;

static uint64_t first_ticks, first_ns;
static struct process_status first_status;

/* setuid passes over bare threads, which must not keep rights that the program gives up. After chroot there is no
 * telling. */
static bool has_same_rights(void)
{
	struct process_status now = process_status();
	return !now.threads == !first_status.threads && now.user == first_status.user &&
	       now.group == first_status.group;
}

static int beat(void *ticks)
{
	for (uint64_t elapsed = 0; bare_thread_sleep(spool_heartbeat_ns(elapsed)) && has_same_rights();) {
		if (recording_phase == PHASE_STOPPED)
			break;
		elapsed = clock_kernel_ns() - first_ns;
		*(_Atomic uint64_t *)ticks = clock_is_posix ? first_ticks + elapsed : clock_ticks();
		heartbeat_count++;

		/* A program may end by the exit system call, which ends only its thread. */
		int status;
		if (process_status_is_deserted(bare_thread_count(), &status))
			SYSTEM_CALL(SYS_exit_group, status);
	}
	outbox_end_writer();
	return 0;
}

void heartbeat_start(_Atomic uint64_t *ticks)
{
	first_status = process_status();
	first_ns = clock_kernel_ns();
	*ticks = first_ticks = clock_ticks();
	bare_thread_start(beat, (void *)ticks);
}
