#include "runtime/core/record/block.h"

#include <errno.h>

#include "runtime/core/files/spool.h"
#include "runtime/core/modes/digest.h"
#include "runtime/core/process/placement.h"
#include "runtime/core/process/state.h"
#include "runtime/core/process/window.h"
#include "runtime/core/record/nesting.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/hold.h"
#include "spool/burst/filter.h"

/* The end of a block is kept for the start of the flush and its observers. */
enum { FLUSH_WORDS = 128 };

/* The most that observers add to an event. A flush must not come between it and them. */
enum { OBSERVER_WORDS = 96 };

/* Filtering a block is part of what its events cost, and must not cut a burst in two. A wait for the disk does. */
enum { SLOW_FILTER_NS = 2000000 };

/* Each new base notes the real time. They come often at first, so that a run killed early has a clock rate. */
static const uint64_t first_span = 1 << 20, longest_span = 1ULL << 32;

static uint64_t written_ticks, written_words;

static uint64_t *block_end(const struct thread *thread)
{
	return thread->slot.first + (thread->mode == MODE_BURST ? BURST_BLOCK_WORDS : SPOOL_BLOCK_WORDS);
}

static size_t room(const struct thread *thread)
{
	return (size_t)(block_end(thread) - row_cursor(thread));
}

void block_set_limit(struct thread *thread)
{
	thread->limit = thread->paused || thread->observed ? NULL : block_end(thread) - BLOCK_SLACK_WORDS;
}

static void set_base(struct thread *thread, uint64_t ticks)
{
	struct spool_slot *slot = &thread->slot;
	slot->instants[!slot->newest] = clock_instant();
	slot->newest = !slot->newest;

	uint64_t *cursor = row_cursor(thread);
	cursor[0] = spool_word(OP_BASE, 0, 0);
	cursor[1] = thread->base = ticks;
	row_commit(thread, cursor + 2);
	thread->span = !thread->span ? first_span : thread->span < longest_span ? 2 * thread->span : longest_span;
}

static void write_event(struct thread *thread, enum spool_operation operation, uint32_t argument, uint64_t ticks)
{
	if (ticks - thread->base >= thread->span)
		set_base(thread, ticks);
	uint64_t *cursor = row_cursor(thread);
	*cursor = spool_word(operation, argument, ticks - thread->base);
	row_commit(thread, cursor + 1);
}

inline __attribute__((always_inline)) void block_tell_observers(struct thread *thread, uint64_t ticks,
                                                                enum boundary kind)
{
	if (!thread->observed || thread->paused)
		return;
	int error = errno;
	for (const struct observer *observer = state.observers; observer; observer = observer->next)
		if (observer->boundary)
			observer->boundary(thread, ticks, kind);
	errno = error;
}

void block_reset(struct thread *thread)
{
	uint64_t words = (uint64_t)(row_cursor(thread) - thread->slot.first);
	row_commit(thread, thread->slot.first);
	thread->slot.position += words;
}

/* If the process is killed between any two of these steps, each word is still in one of the files. */
static bool empty_block(struct thread *thread)
{
	if (thread->mode != MODE_TRACE)
		return digest_empty_block(thread);
	struct hold hold;
	hold_lock(&hold);
	uint64_t start = clock_ticks(), words = SPOOL_BLOCK_WORDS - room(thread);
	bool emptied = state.phase == PHASE_RECORDING && spool_admits(8 * words) && rows_spool(thread, false);
	if (emptied) {
		block_reset(thread);
		written_ticks += clock_ticks() - start;
		written_words += words;
	}
	hold_unlock(&hold);
	return emptied;
}

double block_write_cost(void)
{
	return written_words ? (double)written_ticks / (double)written_words : 0;
}

static void show_flush(struct thread *thread, uint64_t ticks)
{
	static struct lazy_definition flushing = {
		.definition = {.type = TYPE_FLUSH, .value = 1, .state = STATE_IO, .label = "Begin"}};
	write_event(thread, OP_ENTER, definition_lazy_id(&flushing), ticks);
	block_tell_observers(thread, ticks, BOUNDARY_TRACER);
}

/* Writes the block out, as a frame of the row where that is true, and moves `ticks` past it. */
static bool flush(struct thread *thread, uint64_t *ticks)
{
	if (state.phase != PHASE_RECORDING)
		return false;

	bool shown = thread->in_use && !thread->paused && thread->slot.order < ORDER_DEVICE;
	struct hold hold;
	hold_begin(&hold);
	thread->flushing = true;
	uint64_t start = clock_ticks();
	if (shown && thread->mode != MODE_BURST)
		show_flush(thread, start);
	bool emptied = empty_block(thread);
	if (emptied && shown && thread->mode == MODE_BURST) {
		shown = clock_ticks() - start > clock_ticks_in(SLOW_FILTER_NS);
		if (shown)
			show_flush(thread, start);
	}
	if (emptied)
		set_base(thread, shown ? (*ticks = clock_ticks()) : thread->base);
	if (emptied && shown) {
		write_event(thread, OP_LEAVE, 0, *ticks);
		block_tell_observers(thread, *ticks, BOUNDARY_TRACER);
	}
	thread->flushing = false;
	hold_end(&hold);
	return emptied;
}

bool thread_make_room(struct thread *thread, size_t words)
{
	uint64_t ticks = 0;
	if (thread->flushing)
		return room(thread) >= words;
	return state.phase == PHASE_RECORDING && (room(thread) >= words + FLUSH_WORDS || flush(thread, &ticks));
}

/* An event that closes something may lie in the past, where a flush must not move it, so it uses the slack. */
uint64_t block_put(struct thread *thread, enum spool_operation operation, uint32_t argument, uint64_t ticks)
{
	bool opens = operation == OP_ENTER || operation == OP_MARK || operation == OP_BEGIN;
	size_t needed = opens ? BLOCK_SLACK_WORDS : FLUSH_WORDS + 3 + (thread->observed ? OBSERVER_WORDS : 0);
	if (state.phase != PHASE_STOPPED && (room(thread) > needed || flush(thread, &ticks)))
		write_event(thread, operation, argument, ticks);
	return ticks;
}

uint64_t thread_put_slowly(struct thread *thread, enum spool_operation operation, uint32_t id, uint64_t ticks)
{
	if (operation == OP_ENTER && thread->depth >= thread->fast_depth && !nesting_prepare(thread, &ticks))
		return ticks;
	thread->depth -= operation == OP_LEAVE;
	bool counted = window_follows_region(&state.settings) && thread->slot.order < ORDER_DEVICE;
	if (counted && operation == OP_ENTER)
		window_before_entry(thread, id);
	if (!thread->paused || (operation == OP_LEAVE && thread->depth < thread->seen_depth))
		ticks = block_put(thread, operation, id, ticks);

	if (operation == OP_ENTER)
		thread_push(thread, id);
	else if (operation == OP_LEAVE && thread->depth < thread->seen_depth)
		thread->seen_depth = thread->depth;
	if (operation != OP_MARK)
		block_tell_observers(thread, ticks, thread->settling ? BOUNDARY_LATE : BOUNDARY_FRAME);
	if (operation == OP_ENTER)
		placement_follow(thread);
	if (counted && operation == OP_LEAVE)
		window_after_exit(thread);
	return ticks;
}
