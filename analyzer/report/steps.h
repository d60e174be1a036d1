/* steps.h: when each iteration of the main loop begins and ends. */
#ifndef ANALYZER_REPORT_STEPS_H
#define ANALYZER_REPORT_STEPS_H

#include "analyzer/read/trace.h"
#include "base/json.h"

/* Makes a pass over the trace's window, and writes the member `steps` of a `Verdict`. */
void steps_write(struct trace *trace, struct json *json);

#endif
