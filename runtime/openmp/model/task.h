/* task.h: explicit tasks, and the scheduling points at which a thread may run them, such as barriers.
 *
 * The adapter keeps two numbers that these functions give: a task's identifier, and the resume point of a task that is
 * suspended. A resume point is 0 if nothing was recorded. */
#ifndef RUNTIME_OPENMP_MODEL_TASK_H
#define RUNTIME_OPENMP_MODEL_TASK_H

#include "runtime/openmp/model/construct.h"

int64_t openmp_task_new_identifier(void) OPENMP_API(task_new_identifier);

/* Each suspends the current task and opens a frame, and gives the point at which openmp_task_resume closes it.
 * `place` is the ID of any frame at the same place, or 0; `body` is that of an OPENMP_TASK. */
int64_t openmp_task_suspend(enum openmp_construct construct, uint32_t place) OPENMP_API(task_suspend);
void openmp_task_create(uint32_t body, int64_t *identifier, int64_t *point) OPENMP_API(task_create);

/* The same for a taskwait, with the ID of its frame. */
int64_t openmp_task_wait(uint32_t frame) OPENMP_API(task_wait);

/* The same by address. `body` is 0 if the task is not to be recorded by its caller. The second is for a creation that has
 * no length. */
struct openmp_new_task {
	int64_t identifier;
	uint32_t body;
};

int64_t openmp_task_create_at(const void *address, struct openmp_new_task *task);
void openmp_task_create_at_once(const void *address, struct openmp_new_task *task);
int64_t openmp_task_suspend_at(enum openmp_construct construct, const void *address);

/* Also for a taskloop that a hook has reported: the thread waits, and `body` is set to the ID of the loop's tasks. */
int64_t openmp_task_loop_at(const void *address, uint32_t *body);

/* An item of a `depend` clause. Call it right after the task's creation or the taskwait has begun. */
void openmp_task_depend(const void *item, bool writes);

/* The task that is being created, or that is about to end, may be complete only after its end. */
void openmp_task_detach(void);

/* An untied task may resume on another thread. */
void openmp_task_resume(int64_t resume_point) OPENMP_API(task_resume);

enum openmp_task_kind {
	OPENMP_TASK_STAYS,     /* it ends on this thread, after all that began within it */
	OPENMP_TASK_MAY_MOVE,  /* an untied task whose moves are not reported */
	OPENMP_TASK_CONTINUES, /* a break in an untied task, each of whose parts is begun and ended */
};

void openmp_task_begin(uint32_t body, int64_t identifier, enum openmp_task_kind kind) OPENMP_API(task_begin);
void openmp_task_end(uint32_t body, enum openmp_task_kind kind) OPENMP_API(task_end);

#endif
