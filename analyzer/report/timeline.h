/* timeline.h: the states, MPI calls, regions and messages of a trace, packed for the report's page in bounded space.
 * A view that does not fit keeps only the mixture of values in each bin of time. Messages that do not fit are sampled. */
#ifndef ANALYZER_REPORT_TIMELINE_H
#define ANALYZER_REPORT_TIMELINE_H

#include <stdio.h>

#include "analyzer/model/model.h"

/* The model owns the result. */
struct timeline *timeline_attach(struct model *model);

/* Writes the `Timeline` of page/types.d.ts, of at most 23 MB. Returns whether it is exact. */
bool timeline_write(struct timeline *timeline, FILE *file);

#endif
