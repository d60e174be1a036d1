/* page.h: the page of `traceprv report`, `view` and `compare`. page/types.d.ts describes the JSON that it reads. */
#ifndef ANALYZER_REPORT_PAGE_H
#define ANALYZER_REPORT_PAGE_H

#include "analyzer/report/run_data.h"
#include "analyzer/report/sources.h"
#include "analyzer/write/efficiency.h"

/* Several runs of one program, or none. */
struct page_series {
	struct efficiency *runs;
	size_t count, shown; /* the run that the rest of the page is about */
	enum scaling scaling;
};

/* Writes the page with the data of the trace's window inside it. Returns whether its timeline is exact. */
bool page_write(struct trace *trace, struct sources *sources, struct page_series series, FILE *file);

/* Writes the page that fetches its data from a server: see summary.h and verdict.h. Reads no record.
 * The page lists `more_views`, of struct page_view, before the trace's own. */
void page_write_served(const struct trace *trace, const GArray *more_views, FILE *file);

struct comparison;

/* Writes a comparison, with the timeline of each side's median run if both sides have a trace. */
void page_write_comparison(const struct comparison *comparison, FILE *file);

#endif
