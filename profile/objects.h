/* objects.h: the profile's table of data: sampled addresses by allocation site or variable. */
#ifndef PROFILE_OBJECTS_H
#define PROFILE_OBJECTS_H

#include "profile/profile.h"

/* Adds the rows of one task, of which any may be NULL. */
void profile_objects_add(struct profile *profile, uint32_t rank, struct profile_row *const *rows, size_t count,
                         const struct profile_labels *labels);

/* The `lines` objects whose loads took longest, and then those with most page faults. `hidden` gets how many are left. */
struct table profile_objects_table(const struct profile *profile, size_t lines, size_t *hidden);

#endif
