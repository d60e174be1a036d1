/* page.h: the report, as one HTML page with its data, style and scripts inside it. */
#ifndef ANALYZER_REPORT_PAGE_H
#define ANALYZER_REPORT_PAGE_H

#include <stdio.h>

#include "analyzer/read/trace.h"

/* Reads the trace's window, once for all analyses, and writes the page. Returns whether its timeline is exact. */
bool page_write(struct trace *trace, FILE *file);

#endif
