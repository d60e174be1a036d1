/* summary.h: tiny tasks that tasks create, as in a recursion. Internal.
 *
 * A task construct turns "hot" when tasks create its tasks very often. From then on, a hot task that a thread creates and
 * runs itself, within a hot task, has no events: it is "folded" into the task around it. What remains true is the time in
 * each state:
 *
 * - A wait that may be long, because a child may be on another thread, opens its frame as usual. The frame is taken back
 *   if the next thing that happens is the start of one of the task's own children.
 * - The short stretches within the OpenMP library are timed at random, one in SUMMARY_WEIGHT. Their estimated sum is
 *   written as one stretch of each state, about every 500 us, with the number of folded tasks.
 *
 * Folded tasks have negative identifiers, which name their parent, and negative resume points. */
#ifndef RUNTIME_OPENMP_MODEL_SUMMARY_H
#define RUNTIME_OPENMP_MODEL_SUMMARY_H

#include "runtime/openmp/model/construct.h"

enum { SUMMARY_WEIGHT = 64, SUMMARY_SITES = 256 };
enum { SUMMARY_UNKNOWN_CHILDREN = 1 << 30 }; /* of an untied task that goes on after a break */

enum summary_phase {
	SUMMARY_OFF, /* the current task is not hot */
	SUMMARY_RUNS,
	SUMMARY_CREATES,
	SUMMARY_WAITS,
};

/* A task that the thread has begun and not ended. Those below the outermost hot one have no level. */
struct summary_level {
	int64_t identifier;        /* of its folded children, and its resume point; fixed for the level */
	uint32_t pending;          /* children that the thread has not begun itself */
	uint32_t depth;            /* of the row, within the task */
	uint32_t wait, wait_depth; /* the ID of the frame of its taskwait, and the row's depth outside that */
	uint8_t phase;
	bool is_folded, waits_in_frame;
	bool has_next; /* there is room for the next level */
};

extern THREAD_LOCAL struct summary_state {
	struct summary_level *top;  /* the current task's, or NULL */
	uint64_t folded;            /* tasks since the last summary */
	uint64_t stretch_start;     /* ticks, or 0 unless the current stretch is timed */
	uint32_t countdown;         /* stretches until one is timed */
	uint32_t uncounted;         /* creations until one is counted towards its construct's heat */
	const uint64_t *after_wait; /* the cursor after a wait's frame that may be taken back */
	uint64_t wait_ticks;
	bool has_dependences; /* so a task's own child may have been waited for */
	bool has_given_up;
} summary __attribute__((visibility("hidden")));

/* The IDs of the hot constructs' bodies. */
extern _Atomic uint32_t summary_hot[SUMMARY_SITES] __attribute__((visibility("hidden")));

HOT_INLINE enum summary_phase summary_phase(void)
{
	return summary.top ? summary.top->phase : SUMMARY_OFF;
}

HOT_INLINE bool summary_covers(uint32_t body)
{
	return body && atomic_load_explicit(&summary_hot[body % SUMMARY_SITES], memory_order_relaxed) == body;
}

/* The slow halves of the functions below. */
void summary_begin_timed_stretch(void);
void summary_end_timed_stretch(enum summary_phase phase);
void summary_open_wait(struct summary_level *level);
void summary_resume_slowly(int64_t point);
bool summary_prepare_begin(void);

/* openmp_construct_at, but quicker within a hot task. 0 if nothing is recorded. */
uint32_t summary_construct_at(enum openmp_construct construct, const void *address);

/* A stretch is the time within the OpenMP library from one step of a task to the next. */
HOT_INLINE void summary_begin_stretch(void)
{
	if (UNLIKELY(!--summary.countdown))
		summary_begin_timed_stretch();
}

HOT_INLINE void summary_end_stretch(const struct summary_level *level)
{
	if (UNLIKELY(summary.stretch_start))
		summary_end_timed_stretch(level->phase);
}

/* Begins a stretch of a taskwait, in a frame if it may be long. */
HOT_INLINE void summary_go_on_waiting(struct summary_level *level)
{
	summary_begin_stretch();
	if (level->pending && level->wait)
		summary_open_wait(level);
}

/* Returns false if the frame must stay. */
HOT_INLINE bool summary_take_back_wait(struct summary_level *level)
{
	struct thread *thread = thread_acquire_unsettled();
	bool is_newest = LIKELY(thread) && LIKELY(row_cursor(thread) == summary.after_wait);
	if (is_newest) {
		thread->depth--;
		row_commit(thread, row_cursor(thread) - 1);
		level->waits_in_frame = false;
	}
	thread_release(thread);
	return is_newest;
}

/* These take the place of task.h's functions, and acquire the thread if they need it. Those with a truth value return
 * false, and do nothing, where the step must be shown. */

/* Returns the new task's identifier, which is also the resume point. */
HOT_INLINE int64_t summary_create(void)
{
	struct summary_level *level = summary.top;
	level->phase = SUMMARY_CREATES;
	level->pending++;
	summary_begin_stretch();
	return level->identifier;
}

/* `place` and `address` are alternatives. A wait for no child has no resume point, unless it is timed. */
HOT_INLINE int64_t summary_wait(uint32_t place, const void *address)
{
	struct summary_level *level = summary.top;
	if (!level->pending && LIKELY(summary.countdown != 1)) {
		summary.countdown--;
		return 0;
	}
	level->wait = place || !level->pending ? place : summary_construct_at(OPENMP_TASKWAIT, address);
	level->phase = SUMMARY_WAITS;
	summary_go_on_waiting(level);
	return level->identifier;
}

bool summary_takes_dependence(void);

HOT_INLINE void summary_resume(int64_t point)
{
	struct summary_level *level = summary.top;
	if (LIKELY(level && level->identifier == point && !summary.stretch_start &&
	           (level->phase == SUMMARY_CREATES || (!level->waits_in_frame && !level->pending))))
		level->phase = SUMMARY_RUNS;
	else
		summary_resume_slowly(point);
}

HOT_INLINE bool summary_begin(int64_t identifier, bool continues)
{
	struct summary_level *level = summary.top;
	if (!level || level->identifier != identifier ||
	    (UNLIKELY(level->phase < SUMMARY_CREATES || !level->has_next) && !summary_prepare_begin()))
		return false;
	level = summary.top;
	if (level->waits_in_frame && !summary_take_back_wait(level))
		return false;
	level->pending -= level->pending != 0;
	summary_end_stretch(level);
	summary.folded += !continues;
	struct summary_level *inner = summary.top = level + 1;
	inner->pending = continues ? SUMMARY_UNKNOWN_CHILDREN : 0;
	inner->depth = level->depth;
	inner->phase = UNLIKELY(summary.has_given_up) ? SUMMARY_OFF : SUMMARY_RUNS;
	inner->is_folded = true;
	inner->waits_in_frame = false;
	return true;
}

HOT_INLINE bool summary_end(bool continues)
{
	if (!summary.top || !summary.top->is_folded)
		return false;
	struct summary_level *level = --summary.top;
	level->pending += continues;
	if (level->phase == SUMMARY_CREATES)
		summary_begin_stretch();
	else if (level->phase == SUMMARY_WAITS)
		summary_go_on_waiting(level);
	return true;
}

/* These follow the steps that are shown, and need the acquired thread. */
void summary_count_some(struct thread *thread, uint32_t body);
void summary_add_shown(struct thread *thread, uint32_t body, bool continues, uint64_t ticks);
void summary_settle(struct thread *thread, uint64_t ticks);
void summary_drop_levels(const struct thread *thread);

HOT_INLINE void summary_count_creation(struct thread *thread, uint32_t body)
{
	if (UNLIKELY(summary.top))
		summary.top->pending++;
	if (UNLIKELY(!summary.uncounted--))
		summary_count_some(thread, body);
}

HOT_INLINE void summary_begin_shown(struct thread *thread, uint32_t body, bool continues, uint64_t ticks)
{
	if (UNLIKELY(summary.top || summary_covers(body)))
		summary_add_shown(thread, body, continues, ticks);
}

HOT_INLINE void summary_end_shown(struct thread *thread, uint64_t ticks)
{
	if (UNLIKELY(summary.top))
		summary_settle(thread, ticks);
}

/* Call after closing frames. A task that is cancelled reports no end. */
HOT_INLINE void summary_drop_closed(const struct thread *thread)
{
	if (UNLIKELY(summary.top))
		summary_drop_levels(thread);
}

#endif
