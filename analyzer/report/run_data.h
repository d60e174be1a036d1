/* run_data.h: what the page has of one trace. Each function writes a `RunData` of page/types.d.ts. */
#ifndef ANALYZER_REPORT_RUN_DATA_H
#define ANALYZER_REPORT_RUN_DATA_H

#include "analyzer/read/trace.h"
#include "base/json.h"

struct page_view {
	const char *name, *title;
	const GPtrArray *labels;
};

/* Makes a pass over the trace's window for its summary, timeline and steps. Returns whether the timeline is exact. */
bool run_data_write(struct trace *trace, struct json *json);

/* Only the rows and the views, for a page that a server supplies. Reads no record. */
void run_data_write_served(const struct trace *trace, const GArray *more_views, struct json *json);

#endif
