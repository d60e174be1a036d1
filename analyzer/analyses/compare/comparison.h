/* comparison.h: what changed from some runs to others, and how much of it is noise. */
#ifndef ANALYZER_ANALYSES_COMPARE_COMPARISON_H
#define ANALYZER_ANALYSES_COMPARE_COMPARISON_H

#include "analyzer/analyses/compare/steady.h"

struct comparison {
	const GArray *runs[SIDES]; /* of struct compared_run */
	enum { NOISE_UNKNOWN, NOISE_FROM_ITERATIONS, NOISE_FROM_RUNS } noise_source;
	struct compared_figure runtime, efficiencies[RUN_EFFICIENCIES];
	double disturbance; /* the part of the runtime's change that the quickest iterations do not show */
	struct steady_change steady;
	GArray *entries;
};

/* The runs must outlast the result. The caller frees `entries`. */
struct comparison comparison_make(const GArray *before, const GArray *after);

/* The program's own code that changed most in the direction of the runtime, beyond the noise; or NULL. */
const struct compared_entry *comparison_main_cause(const struct comparison *comparison);

/* The share by which the runtime has risen, as far as noise cannot explain that. */
double comparison_certain_rise(const struct comparison *comparison);

#endif
