/* caveats.h: why a trace's efficiencies may mislead. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_CAVEATS_H
#define ANALYZER_ANALYSES_EFFICIENCY_CAVEATS_H

#include "analyzer/analyses/efficiency/metrics.h"

/* Sentences, which include the trace's own notes and its damage. */
GPtrArray *caveats_list(const struct time_use *use, const struct metrics *metrics);

#endif
