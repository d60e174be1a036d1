/* cfg_results.h: the tables of a Paraver configuration, or else the timeline of its last window. */
#ifndef ANALYZER_WRITE_CFG_RESULTS_H
#define ANALYZER_WRITE_CFG_RESULTS_H

#include "analyzer/read/trace.h"
#include "base/table.h"

/* Makes a pass over the trace's window. Exits if the configuration cannot be evaluated. */
void cfg_results_write(struct trace *trace, const char *path, enum format format, FILE *file);

#endif
