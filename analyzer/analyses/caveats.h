/* caveats.h: why a trace's efficiencies may mislead. */
#ifndef ANALYZER_ANALYSES_CAVEATS_H
#define ANALYZER_ANALYSES_CAVEATS_H

#include "analyzer/analyses/metrics.h"

/* Sentences, which include the trace's own notes and its damage. */
GPtrArray *caveats_list(const struct usage *usage, const struct metrics *metrics);

#endif
