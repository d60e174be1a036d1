#include "runtime/core/record/block.h"

#include "runtime/core/record/definition.h"
#include "runtime/core/record/pause.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/recording.h"
#include "runtime/core/system/clock.h"

/* Entries and marks stop this far from a block's end, so that what must follow them at once still fits. */
enum { SLACK_WORDS = 512 };

/* The most words that observers add to an event. No flush may come between the event and those words. */
enum { OBSERVER_WORDS = 96 };

/* Each new time base notes the real time. Bases come often at first, so that a run that is killed early has a clock
 * rate. */
static const uint64_t first_span = 1 << 20, longest_span = 1ULL << 32;

void block_set_limit(struct thread *thread)
{
	thread->limit = thread->paused || thread->observed
	                        ? NULL
	                        : thread->slot.first + thread->mode->block_words - SLACK_WORDS;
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

static struct mode_words words_of(const struct thread *thread, const struct replay_end *end)
{
	const struct spool_slot *slot = &thread->slot;
	size_t count = (size_t)(atomic_load_explicit(&slot->cursor, memory_order_acquire) - slot->first);
	return (struct mode_words){slot->first, count, slot->position, end, false};
}

static bool hand_over(struct thread *thread, struct mode_words words)
{
	return recording_phase == PHASE_RECORDING && thread->mode->take(thread, words);
}

/* Call it after hand_over. If the process is killed between any two steps, each word is still in one of the files. */
static void reset(struct thread *thread)
{
	size_t count = words_of(thread, NULL).count;
	row_commit(thread, thread->slot.first);
	thread->slot.position += count;
}

static bool empty(struct thread *thread)
{
	HOLD(block_lock(thread));
	struct mode_words words = words_of(thread, NULL);
	words.is_full = true;
	if (!hand_over(thread, words))
		return false;
	reset(thread);
	return true;
}

void block_catch_up(struct thread *thread)
{
	HOLD(block_lock(thread));
	hand_over(thread, words_of(thread, NULL));
}

bool block_finish(struct thread *thread)
{
	HOLD(block_lock(thread));
	struct pause_backlog missed = pause_backlog_of(thread);
	struct replay_end end = {rows_first->slot.end.at.ticks, missed.unwind_ticks, thread->slot.unwind_depth};
	struct mode_words last = words_of(thread, NULL),
			  after = {missed.words, missed.count, last.position + last.count, &end, false};
	return thread->mode->take(thread, last) && thread->mode->take(thread, after);
}

bool block_change_mode(struct thread *thread, uint64_t ticks)
{
	HOLD(block_lock(thread));
	bool has_ended = hand_over(thread, words_of(thread, &(struct replay_end){.ticks = ticks}));
	HOLD(&core_lock);
	if (!has_ended || recording_phase != PHASE_RECORDING)
		return false;
	reset(thread);
	rows_set_mode(thread);
	return true;
}

static void show_flush(struct thread *thread, uint64_t ticks)
{
	static struct lazy_definition flushing = {
		.definition = {.type = TYPE_FLUSH, .value = 1, .state = STATE_IO, .label = "Begin"}};
	write_event(thread, OP_ENTER, definition_lazy_id(&flushing), ticks);
	block_tell_observers(thread, ticks, BOUNDARY_TRACER);
}

bool block_flush(struct thread *thread, uint64_t *ticks)
{
	if (recording_phase != PHASE_RECORDING)
		return false;

	bool shown = thread->in_use && !thread->paused && !row_is_device(thread);
	HOLD(NULL);
	thread->flushing = true;
	uint64_t start = clock_ticks(), unshown_ns = thread->mode->unshown_flush_ns;
	if (shown && !unshown_ns)
		show_flush(thread, start);
	bool emptied = empty(thread);
	if (emptied && shown && unshown_ns) {
		shown = clock_ticks() - start > clock_ticks_in(unshown_ns);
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
	return emptied;
}

/* An event that closes a frame may have a time in the past, which a flush would move. So it may use the slack. */
uint64_t block_put(struct thread *thread, enum spool_operation operation, uint32_t argument, uint64_t ticks)
{
	bool opens = operation == OP_ENTER || operation == OP_MARK || operation == OP_BEGIN;
	size_t needed = opens ? SLACK_WORDS : BLOCK_FLUSH_WORDS + 3 + (thread->observed ? OBSERVER_WORDS : 0);
	if (recording_phase != PHASE_STOPPED && (block_room(thread) > needed || block_flush(thread, &ticks)))
		write_event(thread, operation, argument, ticks);
	return ticks;
}
