/* excerpt.h: writes a part of a trace as a trace of its own: the .prv, the .pcf and the .row. */
#ifndef ANALYZER_WRITE_EXCERPT_H
#define ANALYZER_WRITE_EXCERPT_H

#include "analyzer/read/trace.h"

struct excerpt {
	const char *path;
	const char *note;  /* what was left out */
	const bool *tasks; /* those to keep, which are numbered anew; NULL for all */
	bool (*keeps)(const void *context, const struct trace_record *record); /* NULL for all */
	const void *context;
};

/* The name for -o: `given`, which must be a trace's, or else the input's with `suffix` before .prv. Exits if it is not. */
char *excerpt_path(const struct trace *trace, const char *given, const char *suffix);

/* Writes the trace's window, with times counted from its start. Returns the exit status. */
int excerpt_write(struct trace *trace, const struct excerpt *excerpt);

#endif
