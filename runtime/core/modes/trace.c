#include "runtime/core/modes/trace.h"

#include "runtime/core/files/heartbeat.h"
#include "runtime/core/files/outbox.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/record/background.h"
#include "runtime/core/record/block.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/recording.h"
#include "runtime/core/system/bare_thread.h"
#include "runtime/libc/libc.h"

enum { DRAIN_SECONDS = 3 };

static uint64_t written_ticks, written_words;

bool trace_append(struct thread *thread, const uint64_t *words, size_t count, uint64_t unwind_ticks)
{
	struct spool_block block = {thread->row,     thread->slot.order, thread->spooled,
	                            clock_instant(), unwind_ticks,       thread->slot.unwind_depth};
	if (!spool_append(&(struct spool_chunk_parts){CHUNK_BLOCK, &block, sizeof block, .words = words,
	                                              .word_count = count}))
		return false;
	thread->spooled += count;
	return true;
}

static bool take(struct thread *thread, struct mode_words given)
{
	HOLD(&core_lock);
	uint64_t start = clock_ticks(), known = thread->spooled - given.position;
	uint64_t unwind_ticks = given.end ? given.end->unwind_ticks : 0;
	if (given.is_full && (recording_phase != PHASE_RECORDING || !spool_admits(8 * given.count)))
		return false;
	bool taken = (given.count == known && !unwind_ticks) ||
	             trace_append(thread, given.words + known, given.count - known, unwind_ticks);
	written_ticks += given.is_full ? clock_ticks() - start : 0;
	written_words += given.is_full ? given.count : 0;
	return taken;
}

double trace_word_cost(void)
{
	HOLD(&core_lock);
	return written_words ? (double)written_ticks / (double)written_words : 0;
}

/* A live file in memory is lost with its node, so the rows' words are spooled every few seconds. */
static void keep_draining(void)
{
	for (uint64_t rounds = 1; background_sleep(DRAIN_SECONDS * CLOCK_SECOND); rounds++) {
		/* A block with no words still tells the time at which the process was alive. */
		if (rounds % (rounds / SPOOL_HEARTBEAT_SHARE + 1) == 0) {
			HOLD(&core_lock);
			if (recording_phase != PHASE_STOPPED)
				trace_append(rows_first, NULL, 0, 0);
		}
		FOR_EACH_ROW (thread)
			block_catch_up(thread);
	}
}

static void write_through_libc(void)
{
	while (outbox_serve_through_libc() && background_sleep(1))
		continue;
}

void trace_start(void)
{
	if (spool_is_queued() && libc_writes_are_adopted())
		background_start(write_through_libc);
	else if (spool_is_queued())
		bare_thread_start(outbox_serve, NULL);
	heartbeat_start((_Atomic uint64_t *)((char *)rows_first + SPOOL_HEARTBEAT_OFFSET));
	if (this_process.id.live_in_memory)
		background_start(keep_draining);
}

static void open_row(struct thread *thread)
{
	thread->burst_ns = 0;
	thread->slot.magic = SPOOL_MAGIC;
}

const struct mode_operations trace_mode = {
	.has_trace = true,
	.block_words = SPOOL_BLOCK_WORDS,
	.map_slot = spool_map_slot,
	.open_row = open_row,
	.start = trace_start,
	.keep_text = spool_append_text,
	.take = take,
};
