/* construct.h: the frames that OpenMP's constructs open, with their events, states and labels.
 *
 * This folder is the model of OpenMP. It does not know how a construct is noticed, and asks the OpenMP library nothing:
 * an adapter, such as pomp2/, reports each step. Unless a comment says otherwise, a function acquires the calling
 * thread itself, and does nothing if OpenMP is not being recorded. */
#ifndef RUNTIME_OPENMP_CONSTRUCT_H
#define RUNTIME_OPENMP_CONSTRUCT_H

#include "runtime/core/record/thread.h"

/* The frames that look the same wherever they are in the program. */
enum openmp_construct {
	/* From a fork to its join: team.h. */
	OPENMP_PARALLEL,
	OPENMP_PARALLEL_LOOP,
	OPENMP_PARALLEL_SECTIONS,
	/* Around code: openmp_construct_step. */
	OPENMP_LOOP,
	OPENMP_SECTIONS,
	OPENMP_SINGLE,
	OPENMP_MASTER,
	OPENMP_WORKSHARE,
	OPENMP_ATOMIC,
	OPENMP_FLUSH,
	/* Task scheduling points: openmp_task_suspend. */
	OPENMP_BARRIER,
	OPENMP_TASKWAIT,
	OPENMP_TASKYIELD,
	OPENMP_TASKLOOP,
	OPENMP_TARGET,
	OPENMP_TASKGROUP,
	OPENMP_TASKGROUP_START,
	OPENMP_TASKGROUP_END,
	OPENMP_WAIT, /* a state with no event */
	OPENMP_CONSTRUCTS
};

extern struct lazy_definition openmp_constructs[OPENMP_CONSTRUCTS] __attribute__((visibility("hidden")));

/* Where the code of a parallel region or a task is. */
struct openmp_location {
	const char *function, *file; /* "" if unknown */
	uint32_t line;
	const void *address; /* or NULL; with an address, the merge looks the others up */
};

/* Returns the ID of the frame of a region's body, a task's body or a task's creation, as `type` says. `name` is the
 * construct's. Needs an acquired thread. */
uint32_t openmp_construct_define(const char *name, uint32_t type, const struct openmp_location *where);

/* Needs an acquired thread. */
HOT_INLINE uint32_t openmp_construct_id(enum openmp_construct construct)
{
	return definition_lazy_id(&openmp_constructs[construct]);
}

/* Opens or closes the frame of a construct that surrounds code. */
HOT_INLINE void openmp_construct_step(enum openmp_construct construct, bool enters)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	uint32_t id = openmp_construct_id(construct);
	if (enters)
		thread_enter(thread, id, clock_ticks());
	else
		thread_leave(thread, id, clock_ticks());
	thread_release(thread);
}

/* Whether the calling thread's newest frame is a loop or `sections`. */
bool openmp_construct_in_worksharing(void);

#endif
