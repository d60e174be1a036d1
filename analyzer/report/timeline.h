/* timeline.h: the views and messages that a report embeds. Messages and rows that do not fit are sampled. */
#ifndef ANALYZER_REPORT_TIMELINE_H
#define ANALYZER_REPORT_TIMELINE_H

#include <stdio.h>

#include "analyzer/model/model.h"

/* The views that are not of one event type, ending with NULL. */
extern const char *const timeline_named_views[];

/* The name of the view of one event type. The caller frees it. */
char *timeline_view_of_type(uint32_t type);

/* The model owns the result. */
struct timeline *timeline_attach(struct model *model);

/* Writes a `Timeline`, of about 20 MB at most, and adds its views' names to `views`. Returns whether it is exact. */
bool timeline_write(struct timeline *timeline, GPtrArray *views, FILE *file);

#endif
