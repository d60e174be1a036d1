/* scanner.h: goes through a .prv once, in the file's order. Several threads read and parse ahead of the visitor. */
#ifndef ANALYZER_READ_SCANNER_H
#define ANALYZER_READ_SCANNER_H

#include "analyzer/read/record.h"
#include "analyzer/read/trace.h"

struct scan_end {
	uint64_t lines;
	bool unterminated; /* the last line has no newline */
	const char *error; /* why the file could not be read beyond those lines, or NULL */
};

/* The visitor gets one batch at a time, on any thread, and may change its records. Shows progress on a terminal. */
struct scan_end scanner_scan(const struct trace *trace, void (*visit)(void *context, struct batch *batch),
                             void *context);

#endif
