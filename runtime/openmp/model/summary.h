/* summary.h: tiny tasks that tasks create, as in a recursion. Internal.
 *
 * A task construct turns "hot" when tasks create its tasks very often. From then on, a hot task that a thread creates and
 * runs itself, within a hot task, has no events: it is "folded" into the task around it. What remains true is the time in
 * each state:
 *
 * - A wait can be long only if a child has gone elsewhere. A thread that steals a task tells its creator's thread, whose
 *   waits at that level and below then open their frames as usual. A frame is taken back if the next thing that happens
 *   is the start of one of the task's own children.
 * - The short stretches within the OpenMP library are timed at random, one in SUMMARY_WEIGHT. Their estimated sum is
 *   written as one stretch of each state, about every 500 us, with the number of folded tasks.
 *
 * Folded tasks have negative identifiers, which name their parent, and negative resume points. */
#ifndef RUNTIME_OPENMP_MODEL_SUMMARY_H
#define RUNTIME_OPENMP_MODEL_SUMMARY_H

#include "runtime/openmp/model/construct.h"

enum { SUMMARY_WEIGHT = 64, SUMMARY_SITES = 256 };

enum summary_phase {
	SUMMARY_OFF, /* the current task is not hot */
	SUMMARY_RUNS,
	SUMMARY_CREATES,
	SUMMARY_WAITS,
};

/* A task that the thread has begun and not ended. Those below the outermost hot one have no level. */
struct summary_level {
	int64_t identifier;        /* of its folded children, and its resume point; one less at each level */
	const void *wait_address;  /* of its taskwait, unless `wait` is known */
	uint32_t wait, wait_depth; /* the ID of the frame of its taskwait, and the row's depth outside that */
	uint32_t depth;            /* of the row, within the task */
	uint8_t phase;
	bool is_folded, waits_in_frame;
};

extern THREAD_LOCAL struct summary_state {
	struct summary_level *top;        /* the current task's, or NULL */
	const struct summary_level *last; /* the deepest that there is room for; NULL once folding is given up */
	_Atomic int64_t *robbed;          /* the identifier of the deepest level whose children may be elsewhere */
	uint64_t folded;                  /* tasks since the last summary */
	uint64_t stretch_start;           /* ticks, or 0 unless the current stretch is timed */
	uint32_t countdown;               /* stretches until one is timed */
	uint32_t uncounted;               /* creations until one is counted towards its construct's heat */
} summary MODULE_LOCAL;

/* The IDs of the hot constructs' bodies. */
extern _Atomic uint32_t summary_hot[SUMMARY_SITES] MODULE_LOCAL;

HOT_INLINE enum summary_phase summary_phase(void)
{
	return summary.top ? summary.top->phase : SUMMARY_OFF;
}

HOT_INLINE bool summary_covers(uint32_t body)
{
	return body && atomic_load_explicit(&summary_hot[body % SUMMARY_SITES], memory_order_relaxed) == body;
}

HOT_INLINE bool summary_may_wait_long(const struct summary_level *level)
{
	return level->identifier >= atomic_load_explicit(summary.robbed, memory_order_relaxed);
}

/* The slow halves of the functions below. Each is their last call, so that they save no registers. The first two
 * return the top level's identifier. */
int64_t summary_begin_timed_stretch(void);
int64_t summary_wait_in_frame(void);
void summary_resume_slowly(int64_t point);

/* A stretch is the time within the OpenMP library from one step of a task to the next. */
HOT_INLINE int64_t summary_begin_stretch(const struct summary_level *level)
{
	return LIKELY(--summary.countdown) ? level->identifier : summary_begin_timed_stretch();
}

HOT_INLINE int64_t summary_go_on_waiting(const struct summary_level *level)
{
	return UNLIKELY(summary_may_wait_long(level)) ? summary_wait_in_frame() : summary_begin_stretch(level);
}

/* These take the place of task.h's functions, and acquire the thread if they need it. Those with a truth value return
 * false, and do nothing, where the step must be shown. */

/* Returns the new task's identifier, which is also the resume point. */
HOT_INLINE int64_t summary_create(void)
{
	summary.top->phase = SUMMARY_CREATES;
	return summary_begin_stretch(summary.top);
}

/* `frame` and `address` are alternatives. Returns the resume point. */
HOT_INLINE int64_t summary_wait(uint32_t frame, const void *address)
{
	struct summary_level *level = summary.top;
	level->wait = frame;
	level->wait_address = address;
	level->phase = SUMMARY_WAITS;
	return summary_go_on_waiting(level);
}

bool summary_takes_dependence(void);

HOT_INLINE void summary_resume(int64_t point)
{
	struct summary_level *level = summary.top;
	if (LIKELY(level && level->identifier == point && !summary.stretch_start &&
	           (level->phase == SUMMARY_CREATES || !summary_may_wait_long(level))))
		level->phase = SUMMARY_RUNS;
	else
		summary_resume_slowly(point);
}

HOT_INLINE void summary_fold(struct summary_level *parent)
{
	struct summary_level *level = summary.top = parent + 1;
	level->depth = parent->depth;
	level->phase = SUMMARY_RUNS;
	level->is_folded = true;
	level->waits_in_frame = false;
}

/* Takes only the usual case; summary_begin takes any, and must be tried before the task is shown. */
HOT_INLINE bool summary_try_begin(int64_t identifier)
{
	struct summary_level *level = summary.top;
	if (!level || level->identifier != identifier || level->phase < SUMMARY_CREATES || level->waits_in_frame ||
	    summary.stretch_start || (uintptr_t)level >= (uintptr_t)summary.last)
		return false;
	summary.folded++;
	summary_fold(level);
	return true;
}

bool summary_begin(int64_t identifier, bool continues);

HOT_INLINE bool summary_end(void)
{
	if (!summary.top || !summary.top->is_folded)
		return false;
	const struct summary_level *level = --summary.top;
	if (level->phase == SUMMARY_WAITS)
		summary_go_on_waiting(level);
	else if (level->phase == SUMMARY_CREATES)
		summary_begin_stretch(level);
	return true;
}

/* The current task has a child of which no thief will tell. No deeper level can have children that matter. */
HOT_INLINE void summary_expect_long_wait(void)
{
	if (UNLIKELY(summary.top))
		atomic_store_explicit(summary.robbed, summary.top->identifier, memory_order_relaxed);
}

/* These follow the steps that are shown, and need the acquired thread. */
void summary_count_some(struct thread *thread, uint32_t body);
void summary_keep_wait(struct thread *thread);
void summary_add_shown(struct thread *thread, uint32_t body, bool continues, uint64_t ticks);
void summary_settle(struct thread *thread, uint64_t ticks);
void summary_drop_levels(const struct thread *thread);

HOT_INLINE void summary_count_creation(struct thread *thread, uint32_t body)
{
	summary_expect_long_wait();
	if (UNLIKELY(!summary.uncounted--))
		summary_count_some(thread, body);
}

/* Call before the task's frame opens. */
HOT_INLINE void summary_prepare_shown(struct thread *thread)
{
	if (UNLIKELY(summary_phase() == SUMMARY_WAITS))
		summary_keep_wait(thread);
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
