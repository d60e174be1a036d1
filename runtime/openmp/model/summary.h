/* summary.h: tiny tasks that tasks create, as in a recursion. Internal.
 *
 * A task construct turns "hot" when tasks create its tasks very often. From then on, a hot task that a thread creates and
 * runs itself, within a hot task, has no events: it is "folded" into the task around it. What remains true is the time in
 * each state:
 *
 * - A wait that may be long, because a child may be on another thread, opens its frame as usual. The frame is taken back
 *   if the next thing that happens is the start of one of the task's own children.
 * - The short stretches within the OpenMP library are timed at random, one in SUMMARY_WEIGHT. Their estimated sum is
 *   written as one stretch of each state, about every 100 us, with the number of folded tasks.
 *
 * Folded tasks have negative identifiers, which name their parent, and negative resume points. */
#ifndef RUNTIME_OPENMP_MODEL_SUMMARY_H
#define RUNTIME_OPENMP_MODEL_SUMMARY_H

#include "runtime/openmp/model/construct.h"

enum { SUMMARY_WEIGHT = 32, SUMMARY_SITES = 256 };

enum summary_phase {
	SUMMARY_OFF, /* the current task is not hot */
	SUMMARY_RUNS,
	SUMMARY_CREATES,
	SUMMARY_WAITS,
};

/* A task that the thread has begun and not ended. Those below the outermost hot one have no level. */
struct summary_level {
	uint8_t phase;
	bool is_folded;
	bool waits_in_frame;
	uint32_t pending;          /* children that the thread has not begun itself */
	uint32_t depth;            /* of the row, within the task */
	uint32_t wait, wait_depth; /* the ID of the frame of its taskwait, and the row's depth outside that */
};

/* The current task's level, or NULL. */
extern THREAD_LOCAL struct summary_level *summary_top __attribute__((visibility("hidden")));

/* The IDs of the hot constructs' bodies. */
extern _Atomic uint32_t summary_hot[SUMMARY_SITES] __attribute__((visibility("hidden")));

HOT_INLINE enum summary_phase summary_phase(void)
{
	return summary_top ? summary_top->phase : SUMMARY_OFF;
}

HOT_INLINE bool summary_covers(uint32_t body)
{
	return body && atomic_load_explicit(&summary_hot[body % SUMMARY_SITES], memory_order_relaxed) == body;
}

/* These take the place of task.h's functions, and acquire the thread if they need it. Those with a truth value return
 * false, and do nothing, where the step must be shown. `place` and `address` are alternatives. */
int64_t summary_create(int64_t *identifier);
int64_t summary_wait(uint32_t place, const void *address);
bool summary_takes_dependence(void);
void summary_resume(int64_t point);
bool summary_begin(int64_t identifier, bool continues);
bool summary_end_folded(bool continues);

HOT_INLINE bool summary_end(bool continues)
{
	return summary_top && summary_end_folded(continues);
}

/* These follow the steps that are shown, and need the acquired thread. */
void summary_count_creation(struct thread *thread, uint32_t body);
void summary_add_shown(struct thread *thread, uint32_t body, bool continues, uint64_t ticks);
void summary_settle(struct thread *thread, uint64_t ticks);
void summary_drop_levels(const struct thread *thread);

HOT_INLINE void summary_begin_shown(struct thread *thread, uint32_t body, bool continues, uint64_t ticks)
{
	if (UNLIKELY(summary_top || summary_covers(body)))
		summary_add_shown(thread, body, continues, ticks);
}

HOT_INLINE void summary_end_shown(struct thread *thread, uint64_t ticks)
{
	if (UNLIKELY(summary_top))
		summary_settle(thread, ticks);
}

/* Call after closing frames. A task that is cancelled reports no end. */
HOT_INLINE void summary_drop_closed(const struct thread *thread)
{
	if (UNLIKELY(summary_top))
		summary_drop_levels(thread);
}

#endif
