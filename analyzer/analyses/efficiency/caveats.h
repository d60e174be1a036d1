/* caveats.h: sentences on what a trace's efficiencies leave out or withhold. Each function adds to an array that frees them. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_CAVEATS_H
#define ANALYZER_ANALYSES_EFFICIENCY_CAVEATS_H

#include "analyzer/analyses/efficiency/metrics.h"

#define CAVEATS_ADD(caveats, ...) g_ptr_array_add(caveats, g_strdup_printf(__VA_ARGS__))

/* Of ranks that stopped recording early. `ends_there` says that the figures end where the first did. */
void caveats_add_stops(GPtrArray *caveats, const struct time_use *use, bool ends_there);

/* All the others, with the trace's own notes and its damage. */
void caveats_add(GPtrArray *caveats, const struct time_use *use, const struct metrics *metrics);

#endif
