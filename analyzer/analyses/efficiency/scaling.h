/* scaling.h: which of POP's factors fall as a program gets more threads. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_SCALING_H
#define ANALYZER_ANALYSES_EFFICIENCY_SCALING_H

#include "analyzer/analyses/efficiency/metrics.h"

/* Sentences that last until the process ends; NULL unless the run has more threads than the base. */
const char *scaling_describe(const struct metrics *run, const struct metrics *base, enum scaling scaling);

#endif
