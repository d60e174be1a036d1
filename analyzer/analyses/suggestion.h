/* suggestion.h: a file for `tracecc --trace-filter` that leaves out the functions that are called often and are short. */
#ifndef ANALYZER_ANALYSES_SUGGESTION_H
#define ANALYZER_ANALYSES_SUGGESTION_H

#include "analyzer/read/trace.h"
#include "profile/profile.h"

/* The size of the records as text. Starts as zeros, but for the trace. */
struct weights {
	const struct trace *trace;
	uint64_t bytes, function_bytes, function_lines;
	struct record last;
	bool in_function_line;
};

/* A record_visitor. */
void weights_add(void *weights, const struct record *records, size_t count);

/* Writes the file, and returns a sentence on how much smaller the trace would be. The caller frees it. */
char *suggestion_write(const struct profile *profile, const struct weights *weights, FILE *file);

#endif
