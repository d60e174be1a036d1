/* region.h: follows each row into and out of the region that the user names. */
#ifndef ANALYZER_ANALYSES_REGION_H
#define ANALYZER_ANALYSES_REGION_H

#include "analyzer/read/trace.h"

/* `name` is the label of a user region, a function or an OpenMP parallel region, with or without the details that follow
 * it, or a value of `User function`. NULL after saying that the trace has no such region. */
struct named_region *region_find(const struct trace *trace, const char *name);
void region_free(struct named_region *region);

/* Puts every row outside again. */
void region_reset(struct named_region *region);

/* 1 if the event takes its row into the region, -1 if out of it, else 0. Recursion does neither. */
int region_step(struct named_region *region, const struct trace_record *event);

#endif
