#include "runtime/core/record/pause.h"

#include "runtime/core/record/rows.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/hold.h"

struct pause_log pause_log;

void pause_set(enum pause_reason reason, bool applies)
{
	static unsigned reasons;
	HOLD(&core_lock);
	reasons = applies ? reasons | reason : reasons & ~reason;
	if (pause_log.count % 2 != (reasons != 0)) {
		pause_log.ticks[pause_log.count % PAUSE_LOG_SIZE] = clock_ticks();
		pause_log.count++;
		rows_alert();
	}
}

struct pause_backlog pause_backlog_of(const struct thread *thread)
{
	struct pause_backlog missed = {.unwind_ticks = thread->slot.unwind_ticks};
	uint64_t *end = missed.words;
	if (!thread->in_use || row_is_device(thread))
		return missed;
	for (uint64_t count = pause_log.count, next = pause_first_missed(thread, count); next < count; next++) {
		uint64_t ticks = pause_log.ticks[next % PAUSE_LOG_SIZE];
		if (missed.unwind_ticks && missed.unwind_ticks <= ticks) {
			end = spool_put_timed(end, OP_UNWIND, thread->slot.unwind_depth, missed.unwind_ticks);
			missed.unwind_ticks = 0;
		}
		end = spool_put_timed(end, next % 2 == 0 ? OP_PAUSE : OP_RESUME, 0, ticks);
	}
	missed.count = (size_t)(end - missed.words);
	return missed;
}
