/* trace_profile.h: feeds a trace's records to a profile. */
#ifndef ANALYZER_ANALYSES_TRACE_PROFILE_H
#define ANALYZER_ANALYSES_TRACE_PROFILE_H

#include "analyzer/read/record.h"
#include "analyzer/read/trace.h"
#include "profile/profile.h"

struct trace_profile *trace_profile_new(const struct trace *trace);
void trace_profile_free(struct trace_profile *feed);

/* A record_visitor. */
void trace_profile_add(void *feed, const struct trace_record *records, size_t count);

/* Frees the feed. The caller frees the profile. */
struct profile *trace_profile_finish(struct trace_profile *feed);

#endif
