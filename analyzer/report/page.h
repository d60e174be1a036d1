/* page.h: the page of `traceprv report` and `traceprv view`. page/types.d.ts describes the JSON that it reads. */
#ifndef ANALYZER_REPORT_PAGE_H
#define ANALYZER_REPORT_PAGE_H

#include "analyzer/report/sources.h"

/* Writes the page with the data of the trace's window inside it. Returns whether its timeline is exact. */
bool page_write(struct trace *trace, struct sources *sources, FILE *file);

/* Writes the page that fetches its data from a server: see summary.h and verdict.h. Reads no record. */
void page_write_served(const struct trace *trace, FILE *file);

#endif
