/* verdict.h: what the page says of the whole run: efficiencies, findings with source, critical path and steps. */
#ifndef ANALYZER_REPORT_VERDICT_H
#define ANALYZER_REPORT_VERDICT_H

#include "analyzer/report/sources.h"

/* Makes passes over the trace's window, and writes the `Verdict` of page/types.d.ts. The steps take one of those passes. */
void verdict_write(struct trace *trace, struct sources *sources, bool has_steps, FILE *file);

#endif
