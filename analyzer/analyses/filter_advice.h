/* filter_advice.h: a file for `tracecc --trace-filter` that leaves out the functions that are called often and are short. */
#ifndef ANALYZER_ANALYSES_FILTER_ADVICE_H
#define ANALYZER_ANALYSES_FILTER_ADVICE_H

#include "analyzer/read/trace.h"
#include "profile/profile.h"

/* The size of the records as text. Starts as zeros, except for `trace`. */
struct trace_size {
	const struct trace *trace;
	uint64_t bytes, function_bytes, function_lines;
	struct trace_record last;
	bool in_function_line;
};

/* A record_visitor. */
void trace_size_add(void *sizes, const struct trace_record *records, size_t count);

/* Writes the file, and returns a sentence on how much smaller the trace would be. The caller frees the sentence. */
char *filter_advice_write(const struct profile *profile, const struct trace_size *sizes, FILE *file);

#endif
