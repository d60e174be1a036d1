/* summary.h: the page's tables of a window: profile, histogram and matrix, and the places to which they lead. */
#ifndef ANALYZER_REPORT_SUMMARY_H
#define ANALYZER_REPORT_SUMMARY_H

#include <stdio.h>

#include "analyzer/model/model.h"

/* The model owns the result. */
const struct summary *summary_attach(struct model *model);

/* Writes the `Summary` of page/types.d.ts. */
void summary_write(const struct summary *summary, FILE *file);

/* Does both, in a pass over the trace's window. */
void summary_analyse(struct trace *trace, FILE *file);

#endif
