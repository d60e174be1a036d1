/* tolerance.h: how much latency a run can bear. */
#ifndef ANALYZER_ANALYSES_GRAPH_TOLERANCE_H
#define ANALYZER_ANALYSES_GRAPH_TOLERANCE_H

#include "analyzer/analyses/graph/replay.h"

/* The latency at which a scenario, which has been replayed, takes longer by the fraction `slowdown`. NAN if there is none. */
double tolerance_find(const struct graph *graph, const struct scenario *scenario, double slowdown);

#endif
