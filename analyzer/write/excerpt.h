/* excerpt.h: writes a part of a trace as a trace of its own: the .prv, the .pcf and the .row. */
#ifndef ANALYZER_WRITE_EXCERPT_H
#define ANALYZER_WRITE_EXCERPT_H

#include "analyzer/read/trace.h"

struct excerpt {
	const char *path;
	const char *note;  /* what was left out */
	const bool *tasks; /* whether to keep each task; they are renumbered; NULL for all */
	bool (*keeps)(const void *context, const struct trace_record *record); /* NULL for all */
	const void *context;
};

/* The name for -o: `given`, or else the input's with `suffix` before .prv. Exits if `given` is no name for a trace. */
char *excerpt_path(const struct trace *trace, const char *given, const char *suffix);

/* Writes the trace's window, with times counted from its start. Returns the exit status. */
int excerpt_write(struct trace *trace, const struct excerpt *excerpt);

#endif
