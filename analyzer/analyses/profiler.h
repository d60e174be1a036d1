/* profiler.h: feeds a trace's records to a profile. */
#ifndef ANALYZER_ANALYSES_PROFILER_H
#define ANALYZER_ANALYSES_PROFILER_H

#include "analyzer/read/record.h"
#include "analyzer/read/trace.h"
#include "profile/profile.h"

struct profiler *profiler_new(const struct trace *trace);
void profiler_free(struct profiler *profiler);

/* A record_visitor. */
void profiler_add(void *profiler, const struct record *records, size_t count);

/* Frees the profiler. The caller frees the profile. */
struct profile *profiler_finish(struct profiler *profiler);

#endif
