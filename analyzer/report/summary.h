/* summary.h: the page's tables of a window: profile, I/O, histogram and matrix, and the places to which they lead. */
#ifndef ANALYZER_REPORT_SUMMARY_H
#define ANALYZER_REPORT_SUMMARY_H

#include <stdio.h>

#include "analyzer/model/model.h"

/* For a trace of many rows, this makes passes of its own. */
struct summary *summary_new(struct trace *trace);
void summary_free(struct summary *summary);

/* The model must last until the summary has been written. */
void summary_attach(struct summary *summary, struct model *model);

/* Writes the `Summary` of page/types.d.ts. */
void summary_write(const struct summary *summary, FILE *file);

/* Does all that, in a pass over the trace's window. */
void summary_analyse(struct trace *trace, FILE *file);

#endif
