/* findings.h: the largest losses of a run, in words. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_FINDINGS_H
#define ANALYZER_ANALYSES_EFFICIENCY_FINDINGS_H

#include "analyzer/analyses/efficiency/metrics.h"

/* Largest first: kind, cost_ns (summed over the threads that it holds up), share (of all the threads' time), rank, region,
 * location, title, text. */
struct table findings_table(const struct time_use *use, const struct metrics *metrics);

#endif
