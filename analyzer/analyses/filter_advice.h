/* filter_advice.h: a file for `tracecc --trace-filter` that leaves out the functions that are called often and are short. */
#ifndef ANALYZER_ANALYSES_FILTER_ADVICE_H
#define ANALYZER_ANALYSES_FILTER_ADVICE_H

#include "analyzer/read/trace.h"
#include "profile/profile.h"

/* Writes the file. Reads the trace again, and returns a sentence on how much smaller it would be, for the caller to free. */
char *filter_advice_write(const struct profile *profile, struct trace *trace, FILE *file);

#endif
