/* frames.h: the stack of what a row has entered and not yet left. These are the only rules for it:
 *
 * - A value other than 0 enters a frame. A 0 leaves the innermost frame of the same type. If the type does not nest,
 *   a new value also leaves the old one. All MPI calls count as one type.
 * - Frames of different types may cross: those above a frame that is left stay open.
 * - An exit is unmatched if its entry is not among the FRAMES_MAX_SEARCH innermost frames.
 * - Beyond FRAMES_MAX_DEPTH, entries of types that nest are only counted, and so are their exits. */
#ifndef ANALYZER_MODEL_FRAMES_H
#define ANALYZER_MODEL_FRAMES_H

#include "analyzer/read/trace.h"
#include "base/array.h"

enum { FRAMES_MAX_DEPTH = 1 << 18, FRAMES_MAX_SEARCH = 4096, FRAME_SLOTS = 3 };

struct model_frame {
	uint64_t entered;
	int64_t value;
	int64_t line; /* the value of the type's line type, or 0 */
	uint32_t type;
	uint32_t exit_type; /* what an exit must match: the type, or one number for all MPI calls */

	/* The rest is not saved in a checkpoint. */
	uint32_t visitors;          /* one bit for each visitor that follows the frame, by its ID */
	uint64_t data[FRAME_SLOTS]; /* for visitors' own use; see model_take_slot */
};

struct frame_stack {
	ARRAY(struct model_frame) open; /* the outermost first */
	uint64_t too_deep;              /* entries that were only counted, and are not yet left */
};

/* A stack that borrows the room for its first frame, so that many shallow ones can share a block. */
static inline struct frame_stack frames_new(struct model_frame *first)
{
	return (struct frame_stack){.open = {first, .capacity = 1}};
}

static inline bool frames_are_borrowed(const struct frame_stack *stack)
{
	return stack->open.capacity == 1;
}

static inline void frames_clear(struct frame_stack *stack)
{
	if (!frames_are_borrowed(stack))
		g_free(stack->open.items);
}

/* Returns the frame that an exit leaves, or NULL if the exit is unmatched. */
static inline struct model_frame *frames_find(const struct frame_stack *stack, uint32_t exit_type)
{
	for (size_t depth = stack->open.count, searched = 0; depth && searched < FRAMES_MAX_SEARCH; depth--, searched++)
		if (stack->open.items[depth - 1].exit_type == exit_type)
			return &stack->open.items[depth - 1];
	return NULL;
}

/* Returns a new innermost frame for the caller to fill, or NULL at the limit. Other frames may move. */
static inline struct model_frame *frames_push(struct frame_stack *stack, bool nests)
{
	/* An MPI call at the bottom of a runaway recursion is still followed. */
	if (G_UNLIKELY(stack->open.count >= FRAMES_MAX_DEPTH) &&
	    (nests || stack->open.count >= FRAMES_MAX_DEPTH + FRAMES_MAX_SEARCH)) {
		stack->too_deep += nests;
		return NULL;
	}
	if (G_UNLIKELY(frames_are_borrowed(stack)) && stack->open.count)
		stack->open.items = g_memdup2(stack->open.items, sizeof *stack->open.items);
	return ARRAY_ADD(&trace_allocator, stack->open);
}

static inline void frames_remove(struct frame_stack *stack, struct model_frame *frame)
{
	for (const struct model_frame *last = &stack->open.items[--stack->open.count]; frame < last; frame++)
		frame[0] = frame[1];
}

/* The nearest frame around `frame` that a visitor follows, or NULL. */
static inline const struct model_frame *frames_parent(const struct frame_stack *stack, const struct model_frame *frame,
                                                      unsigned visitor)
{
	while (frame != stack->open.items)
		if ((--frame)->visitors >> visitor & 1)
			return frame;
	return NULL;
}

/* In a visitor's `leave`, the frame that is left does not count, so this is its parent unless frames cross. */
static inline const struct model_frame *frames_innermost(const struct frame_stack *stack, unsigned visitor)
{
	return stack->open.count ? frames_parent(stack, stack->open.items + stack->open.count, visitor) : NULL;
}

#endif
