/* efficiency.h: the POP efficiencies that need no replay, of the run and of each region that takes a fair time. */
#ifndef PROFILE_EFFICIENCY_H
#define PROFILE_EFFICIENCY_H

#include "profile/profile.h"

/* Adds a task's useful time and its time outside MPI. The arguments are profile_task_add's, and `entries` has the profile's
 * entry for each function of the first row. */
void profile_efficiency_add(struct profile *profile, uint32_t rank, struct profile_row *const *rows, size_t count,
                            const uint32_t *entries);

/* One row, with no figures if the profile cannot support them. */
struct table profile_efficiency_of_run(const struct profile *profile);

/* A row for each of the `lines` longest regions. */
struct table profile_efficiency_by_region(const struct profile *profile, size_t lines);

#endif
