/* task.h: adds the sums of a task's rows to a profile, by their labels. */
#ifndef PROFILE_TASK_H
#define PROFILE_TASK_H

#include "profile/profile.h"

/* Adds all the rows of one task, after profile_row_end. NULL rows are skipped. */
void profile_task_add(struct profile *profile, uint32_t rank, struct profile_row *const *rows, size_t count,
                      const struct profile_labels *labels);

#endif
