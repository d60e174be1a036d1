/* naming.h: places and groups of places, in words. The texts are wording.h's. */
#ifndef ANALYZER_ANALYSES_FINDINGS_NAMING_H
#define ANALYZER_ANALYSES_FINDINGS_NAMING_H

#include "analyzer/analyses/findings/place_groups.h"

/* The place by which a programmer knows this one: for a sampled library function, the caller that has a source line,
 * and for the allocator's code, its caller. */
uint32_t naming_own_place(const struct graph *graph, uint32_t place);

/* Whether the place is a sampled call of malloc, free or their like. */
bool naming_is_allocator(const struct graph *graph, uint32_t place);

/* The innermost loop or parallel region that holds the place or is the place; 0 if there is none. */
uint32_t naming_construct(const struct graph *graph, uint32_t place);

/* Whether an OpenMP task lies between the place and that construct. */
bool naming_is_in_task(const struct graph *graph, uint32_t place);

/* "solve" */
const char *naming_label(const struct graph *graph, uint32_t place);

/* "a.c:12", or "" */
const char *naming_line(const struct graph *graph, uint32_t place);

/* "'solve' (a.c:12)", "MPI_Wait (a.c:14)" or "the loop (a.c:20)" */
const char *naming_code(const struct graph *graph, uint32_t place);

/* The code, and the nearest codes around it. */
const char *naming_place(const struct graph *graph, uint32_t place);

/* The group's top, or `whole` if it has none. */
const char *naming_group(const struct graph *graph, const struct place_group *group, const char *whole);

/* A blank and a sentence on the group's largest parts; "" if one has nearly all. */
const char *naming_parts(const struct graph *graph, const struct place_group *group);

#endif
