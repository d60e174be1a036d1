/* task.h: explicit tasks, and the scheduling points at which a thread may run them, such as barriers.
 *
 * The adapter keeps two numbers that these functions give: a task's identifier, and the resume point of a task that is
 * suspended. A resume point is 0 if nothing was recorded. */
#ifndef RUNTIME_OPENMP_TASK_H
#define RUNTIME_OPENMP_TASK_H

#include "runtime/openmp/construct.h"

int64_t openmp_task_new_identifier(void);

/* Each suspends the current task and opens a frame, which openmp_task_resume closes. */
void openmp_task_suspend(enum openmp_construct construct, int64_t *resume_point);
void openmp_task_create(uint32_t creation, int64_t *identifier, int64_t *resume_point);

/* An untied task may resume on another thread. */
void openmp_task_resume(int64_t resume_point);

void openmp_task_begin(uint32_t body, int64_t identifier, bool is_untied);
void openmp_task_end(uint32_t body);

#endif
