/* cfg_results.h: the tables of a Paraver configuration, or else the timeline of its last window. */
#ifndef ANALYZER_WRITE_CFG_RESULTS_H
#define ANALYZER_WRITE_CFG_RESULTS_H

#include "analyzer/analyses/cfg/configuration.h"
#include "base/table.h"

/* Makes a pass over the trace's window. Exits if the configuration cannot be evaluated. */
void cfg_results_write(struct trace *trace, const char *path, enum format format, FILE *file);

/* The label of a window's value, if its values are those of states or events; else NULL. */
const char *cfg_results_label(const struct trace *trace, const struct cfg_window *window, double value);

#endif
