/* timeline.h: the states, MPI calls, regions and messages of a trace, packed for the report's page in bounded space.
 * Each is exact if it fits; otherwise a view keeps the mixture in each of some hundred bins, and messages a sample. */
#ifndef ANALYZER_REPORT_TIMELINE_H
#define ANALYZER_REPORT_TIMELINE_H

#include <stdio.h>

#include "analyzer/read/trace.h"

struct timeline *timeline_new(const struct trace *trace);
void timeline_free(struct timeline *timeline);

/* A record_visitor. */
void timeline_add(void *timeline, const struct trace_record *records, size_t count);

/* Writes the `Timeline` of page/types.d.ts, of at most 18 MB. Returns whether it is exact. */
bool timeline_write(struct timeline *timeline, FILE *file);

#endif
