/* sampled_entries.h: turns a row's samples into the profile's sampled functions, call paths and lines. */
#ifndef PROFILE_SAMPLED_ENTRIES_H
#define PROFILE_SAMPLED_ENTRIES_H

#include "profile/profile.h"

/* The entries count samples in `inclusive` and `exclusive`. */
void sampled_entries_add(struct profile *profile, const struct row_samples *samples,
                         const struct profile_labels *labels);

#endif
