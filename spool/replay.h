/* replay.h: the rules by which a row's words become times, frames and states. Every reader of words uses them.
 *
 * A reader passes each event to replay_tick. One that follows frames then calls replay_enter for an entry, and otherwise
 * replay_leave down to replay_depth_after, then replay_switch. */
#ifndef SPOOL_REPLAY_H
#define SPOOL_REPLAY_H

#include "base/array.h"
#include "spool/format.h"

#define REPLAY_INLINE static inline __attribute__((always_inline))

/* The burst filter stores one of these in live files, so its layout must not change. */
struct replay_clock {
	uint64_t base, ticks;
};

struct replay_frame {
	uint32_t definition; /* as the reader numbers them; 0 if the entry was not seen */
	uint8_t state_before;
};

struct replay {
	struct replay_clock clock;
	ARRAY(struct replay_frame) frames;
	uint8_t state; /* of the top frame, even during a pause */
	bool paused;
};

/* When a row's words end. `unwind_ticks` and `unwind_depth` are as in struct spool_slot. */
struct replay_end {
	uint64_t ticks, unwind_ticks;
	uint32_t unwind_depth;
};

/* Whether `word` starts a known event that fits in the `count` words that are left. */
REPLAY_INLINE bool replay_is_valid(uint64_t word, size_t count)
{
	unsigned operation = spool_operation(word);
	return operation && operation < OP_COUNT && spool_length(operation) <= count;
}

/* Time never runs backwards. */
REPLAY_INLINE void replay_advance(struct replay_clock *clock, uint64_t ticks)
{
	clock->ticks = ticks > clock->ticks ? ticks : clock->ticks;
}

/* Moves the clock to an event, and returns whether the event has a time of its own. */
REPLAY_INLINE bool replay_tick(struct replay_clock *clock, const uint64_t *words)
{
	if (spool_is_timed(spool_operation(*words))) {
		replay_advance(clock, clock->base + spool_high(*words));
		return true;
	}
	if (spool_operation(*words) == OP_BASE)
		clock->base = words[1];
	return false;
}

/* How many of `depth` frames are still open after an event, not counting one that it opens. */
REPLAY_INLINE size_t replay_depth_after(uint64_t word, size_t depth)
{
	unsigned operation = spool_operation(word);
	size_t kept = operation == OP_LEAVE                          ? depth - 1
	              : operation == OP_UNWIND                       ? spool_argument(word)
	              : operation == OP_BEGIN || operation == OP_END ? 0
	                                                             : depth;
	return kept < depth ? kept : depth;
}

/* The state within a frame whose definition has state `own`, and which opens in state `outer`. */
REPLAY_INLINE uint8_t replay_state_within(unsigned own, uint8_t outer)
{
	return own ? (uint8_t)own : outer ? outer : STATE_RUNNING;
}

/* The state that a trace shows. */
REPLAY_INLINE uint8_t replay_state(const struct replay *replay)
{
	return replay->paused ? STATE_DISABLED : replay->state;
}

/* False if there is no memory. */
REPLAY_INLINE bool replay_enter(struct replay *replay, const struct allocator *allocator, uint32_t definition,
                                unsigned own_state)
{
	if (__builtin_expect(replay->frames.count == replay->frames.capacity, 0) &&
	    !ARRAY_RESERVE(allocator, replay->frames, replay->frames.count + 1))
		return false;
	replay->frames.items[replay->frames.count++] = (struct replay_frame){definition, replay->state};
	replay->state = replay_state_within(own_state, replay->state);
	return true;
}

/* Closes the top frame, which must exist, and returns its definition. */
REPLAY_INLINE uint32_t replay_leave(struct replay *replay)
{
	const struct replay_frame *frame = &replay->frames.items[--replay->frames.count];
	replay->state = frame->state_before;
	return frame->definition;
}

/* Applies a timed event, after the frames that it closes have been left. Only these four have an effect here. */
REPLAY_INLINE void replay_switch(struct replay *replay, uint64_t word)
{
	unsigned operation = spool_operation(word);
	if (operation == OP_BEGIN || operation == OP_END) {
		replay->state = operation == OP_BEGIN ? (uint8_t)spool_argument(word) : STATE_IDLE;
		replay->paused = false;
	} else if (operation == OP_PAUSE || operation == OP_RESUME) {
		replay->paused = operation == OP_PAUSE;
	}
}

/* When the frames above `unwind_depth` closed; 0 if they did not. */
REPLAY_INLINE uint64_t replay_unwind_ticks(const struct replay_end *end)
{
	return end->unwind_ticks < end->ticks ? end->unwind_ticks : end->ticks;
}

#endif
