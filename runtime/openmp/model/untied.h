/* untied.h: keeps a row's frames nested when untied tasks move. Internal; all calls need the acquired thread.
 *
 * A thread runs other tasks at a scheduling point, so their frames nest within the point's. Only an untied task breaks
 * that order: it may resume beneath another task's frames, or on another thread. Its frames then close on the old row
 * and open again on the new one. */
#ifndef RUNTIME_OPENMP_MODEL_UNTIED_H
#define RUNTIME_OPENMP_MODEL_UNTIED_H

#include "runtime/core/record/thread.h"

/* A resume point has the address of the untied task in bits 20-63, or 0 for a tied task. Bits 0-19 are 1 more than the
 * number of open frames: those of the untied task, or else all on the row. */
enum { RESUME_DEPTH_BITS = 20, RESUME_DEPTH_MASK = (1 << RESUME_DEPTH_BITS) - 1 };

/* The untied task that the thread runs, or NULL. */
extern THREAD_LOCAL struct untied_task *untied_current MODULE_LOCAL;

/* Whether the thread has ever run one. */
extern THREAD_LOCAL bool untied_were_seen MODULE_LOCAL;

/* The slow halves of the functions below. */
void untied_begin_slowly(struct thread *thread, bool is_untied, uint64_t ticks);
void untied_end_slowly(struct thread *thread);
int64_t untied_save_frames(struct thread *thread);
void untied_restore_frames(struct thread *thread, int64_t point, uint64_t ticks);

/* Call before opening the frame of any task, implicit or explicit, and after closing that of an explicit one. */
HOT_INLINE void untied_begin_task(struct thread *thread, bool is_untied, uint64_t ticks)
{
	if (UNLIKELY(is_untied || untied_were_seen))
		untied_begin_slowly(thread, is_untied, ticks);
}

HOT_INLINE void untied_end_task(struct thread *thread)
{
	if (UNLIKELY(untied_current))
		untied_end_slowly(thread);
}

/* Returns the resume point of the current task. Call it before opening the frames of a scheduling point. */
HOT_INLINE int64_t untied_suspend(struct thread *thread)
{
	if (UNLIKELY(untied_current))
		return untied_save_frames(thread);
	return thread->depth < RESUME_DEPTH_MASK ? thread->depth + 1 : 0;
}

/* Continues from a resume point, on any thread, and closes the frames opened since. Point 0 closes none. */
HOT_INLINE void untied_resume(struct thread *thread, int64_t point, uint64_t ticks)
{
	untied_current = NULL;
	if (UNLIKELY(point >> RESUME_DEPTH_BITS))
		untied_restore_frames(thread, point, ticks);
	else
		thread_unwind(thread, (uint32_t)point - 1, ticks);
}

#endif
