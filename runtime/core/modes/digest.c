#include "runtime/core/modes/digest.h"

#include <pthread.h>

#include "runtime/core/modes/bursts.h"
#include "runtime/core/modes/profiler.h"
#include "runtime/core/process/state.h"
#include "runtime/core/record/block.h"
#include "runtime/core/record/rows.h"

enum { LOCKS = 1024 };

_Atomic uint64_t digest_burst_ns;

static pthread_mutex_t locks[LOCKS];
static _Atomic bool has_switched;

void digest_lock(const struct thread *thread, struct hold *hold)
{
	hold_begin(hold);
	pthread_mutex_lock(&locks[thread->row % LOCKS]);
}

void digest_unlock(const struct thread *thread, const struct hold *hold)
{
	pthread_mutex_unlock(&locks[thread->row % LOCKS]);
	hold_end(hold);
}

/* The block is empty. */
static void set_mode(struct thread *thread, uint64_t burst_ns)
{
	thread->burst_ns = burst_ns;
	thread->slot.position = thread->spooled;
	thread->mode = state.settings.mode == MODE_PROFILE ? MODE_PROFILE : burst_ns ? MODE_BURST : MODE_TRACE;
	if (thread->mode == MODE_BURST)
		bursts_open(thread, has_switched);
	else
		thread->slot.magic = SPOOL_MAGIC;
}

void digest_open(struct thread *thread)
{
	set_mode(thread, digest_burst_ns);
}

static size_t word_count(const struct thread *thread)
{
	return (size_t)(atomic_load_explicit(&thread->slot.cursor, memory_order_acquire) - thread->slot.first);
}

/* `words` are the row's from `position` on, and may start with some that were taken before. */
static bool take(struct thread *thread, const uint64_t *words, size_t count, uint64_t position,
                 const struct replay_end *end)
{
	if (thread->mode == MODE_BURST)
		return bursts_take(thread, words, count, position, end);
	profiler_take(thread, words, count, position, end);
	return true;
}

static bool take_block(struct thread *thread, const struct replay_end *end)
{
	return state.phase == PHASE_RECORDING &&
	       take(thread, thread->slot.first, word_count(thread), thread->slot.position, end);
}

bool digest_empty_block(struct thread *thread)
{
	struct hold hold;
	digest_lock(thread, &hold);
	bool emptied = take_block(thread, NULL);
	if (emptied)
		block_reset(thread);
	digest_unlock(thread, &hold);
	return emptied;
}

void digest_catch_up(struct thread *thread)
{
	struct hold hold;
	digest_lock(thread, &hold);
	if (thread->mode != MODE_TRACE)
		take_block(thread, NULL);
	digest_unlock(thread, &hold);
}

bool digest_finish(struct thread *thread)
{
	struct hold hold;
	digest_lock(thread, &hold);
	bool taken = true;
	if (thread->mode != MODE_TRACE) {
		struct missed_switches missed = thread_missed_switches(thread);
		struct replay_end end = {rows_first()->slot.end.at.ticks, missed.unwind_ticks,
		                         thread->slot.unwind_depth};
		size_t count = word_count(thread);
		taken = take(thread, thread->slot.first, count, thread->slot.position, NULL) &&
		        take(thread, missed.words, missed.count, thread->slot.position + count, &end);
	}
	digest_unlock(thread, &hold);
	return taken;
}

static void put_mode(struct thread *thread)
{
	uint64_t word = spool_word(OP_VALUE, thread->burst_ns ? TRACING_BURSTS : TRACING_DETAILED, TYPE_TRACING_MODE);
	thread_append(thread, &word, 1);
}

void digest_announce(struct thread *thread)
{
	if (thread->mode == MODE_BURST)
		put_mode(thread);
}

static bool change_mode(struct thread *thread, uint64_t burst_ns, uint64_t ticks)
{
	struct hold row_hold, hold;
	digest_lock(thread, &row_hold);
	bool closed = thread->mode != MODE_BURST || take_block(thread, &(struct replay_end){.ticks = ticks});
	hold_lock(&hold);
	bool changes = closed && state.phase == PHASE_RECORDING && rows_spool(thread, false);
	if (changes) {
		block_reset(thread);
		set_mode(thread, burst_ns);
	}
	hold_unlock(&hold);
	digest_unlock(thread, &row_hold);
	return changes;
}

/* The row begins again, and the frames that are open come back as they do after a pause. */
static void restate(struct thread *thread, uint64_t ticks)
{
	thread->span = 0;
	block_set_limit(thread);
	block_put(thread, OP_BEGIN, thread->row ? STATE_IDLE : STATE_RUNNING, ticks);
	put_mode(thread);
	for (uint32_t depth = 0; depth < (thread->paused ? thread->seen_depth : thread->depth); depth++)
		block_put(thread, OP_ENTER_UNSEEN, thread->frames[depth], ticks);
	if (thread->paused)
		block_put(thread, OP_PAUSE, 0, ticks);
}

void digest_follow(struct thread *thread)
{
	static struct lazy_definition labels[] = {
		{.definition = {.type = TYPE_TRACING_MODE, .value = TRACING_DETAILED, .label = "Detailed"}},
		{.definition = {.type = TYPE_TRACING_MODE, .value = TRACING_BURSTS, .label = "CPU Bursts"}}};
	uint64_t burst_ns = digest_burst_ns;
	if (!burst_ns && !thread->burst_ns)
		return;
	definition_lazy_id(&labels[0]);
	definition_lazy_id(&labels[1]);
	if (burst_ns == thread->burst_ns)
		return;
	uint64_t ticks = clock_ticks();
	if (change_mode(thread, burst_ns, ticks))
		restate(thread, ticks);
}

void process_keep_bursts(uint64_t shortest_ns)
{
	if (process_settings()->mode == MODE_PROFILE || state.phase == PHASE_STOPPED)
		return;
	struct thread *self = thread_acquire_unsettled();
	struct hold hold;
	hold_lock(&hold);
	has_switched |= state.phase == PHASE_RECORDING && shortest_ns != digest_burst_ns;
	digest_burst_ns = shortest_ns;
	for (struct thread *thread = rows_first(); thread; thread = thread->next)
		thread->attention = true;
	hold_unlock(&hold);
	if (self && thread_attend(self))
		thread_release(self);
}
