/* filter.h: the user's rules for which functions are traced. doc/instrumenter.md gives the format. */
#ifndef INSTRUMENTER_FUNCTIONS_FILTER_H
#define INSTRUMENTER_FUNCTIONS_FILTER_H

#include "instrumenter/problem.h"

/* Appends a file's rules to `*rules`, which is made if it is NULL. */
bool filter_read(GArray **rules, const char *path, GError **error);

/* Returns the verdict of the last rule that matches, or else `usual`. `rules` may be NULL. */
bool filter_includes(const GArray *rules, const char *function, bool ignore_case, const char *file, bool usual);

#endif
