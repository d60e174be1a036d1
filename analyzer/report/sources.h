/* sources.h: the lines of source around each finding.
 *
 * A trace may come from a stranger, and the page may go back to that stranger. So a file that the trace names is shown
 * only if, with its links resolved, it has a source file's suffix and is either readable by every user of the machine or
 * in a trusted folder: the working folder, the trace's, or one that the user names. Hidden folders never count. */
#ifndef ANALYZER_REPORT_SOURCES_H
#define ANALYZER_REPORT_SOURCES_H

#include "analyzer/read/trace.h"
#include "base/json.h"
#include "base/table.h"

struct sources {
	gboolean are_left_out;
	char **folders; /* trusted, and searched for files that have moved; may be NULL */
	unsigned shown; /* counts the excerpts that were written */
};

/* The command-line options that fill a struct sources. */
#define SOURCES_OPTIONS(sources)                                                                                    \
	{"no-source", 0, 0, G_OPTION_ARG_NONE, &(sources).are_left_out, "Leave out the source around the findings", \
	 NULL},                                                                                                     \
	{                                                                                                           \
		"source", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(sources).folders,                                    \
			"Also show source files from this folder", "FOLDER"                                         \
	}

/* Writes the member `sources` of a `Verdict`, for a table of findings. */
void sources_write(struct sources *sources, const struct trace *trace, const struct table *findings, struct json *json);

#endif
