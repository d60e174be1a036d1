/* filter.h: the user's rules for which functions are traced. doc/instrumenter.md gives the format. */
#ifndef INSTRUMENTER_COMMAND_FILTER_H
#define INSTRUMENTER_COMMAND_FILTER_H

#include "tools-common/error.h"

/* Appends a file's rules to `*rules`, which is created if it is NULL. */
bool filter_read(GArray **rules, const char *path, GError **error);

/* Returns whether the last matching rule is an `include`; `usual` if no rule matches. `rules` may be NULL. */
bool filter_includes(const GArray *rules, const char *function, bool ignore_case, const char *file, bool usual);

#endif
