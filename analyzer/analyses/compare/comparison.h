/* comparison.h: what changed from some runs to others, and how much of it is noise. */
#ifndef ANALYZER_ANALYSES_COMPARE_COMPARISON_H
#define ANALYZER_ANALYSES_COMPARE_COMPARISON_H

#include <math.h>

#include "analyzer/analyses/compare/run.h"

enum { BEFORE, AFTER, SIDES };

struct compared_figure {
	double means[SIDES];
	double noise; /* the difference that the spread explains; NAN if that is not known */
};

static inline double figure_change(const struct compared_figure *figure)
{
	return figure->means[AFTER] - figure->means[BEFORE];
}

static inline bool figure_is_noise(const struct compared_figure *figure)
{
	return fabs(figure_change(figure)) <= figure->noise;
}

struct compared_entry {
	const struct run_entry *sides[SIDES]; /* NULL on the side that lacks it */
	struct compared_figure time;
	double calls[SIDES];
};

static inline const struct run_entry *compared_entry_latest(const struct compared_entry *entry)
{
	return entry->sides[AFTER] ?: entry->sides[BEFORE];
}

/* See steady.h. */
struct steady_change {
	double quickest[SIDES];      /* runtimes; of a single run, if all its iterations were as quick as a tenth are */
	double own_code;             /* the sum of the changes that are beyond the noise at one pace */
	struct compared_entry cause; /* the largest of those in the direction of `quickest` */
	double cause_change;         /* 0 if there is none */
};

struct comparison {
	const GArray *runs[SIDES]; /* of struct compared_run */
	enum { NOISE_UNKNOWN, NOISE_FROM_ITERATIONS, NOISE_FROM_RUNS } noise_source;
	struct compared_figure runtime, efficiencies[RUN_EFFICIENCIES];
	double disturbance; /* the part of the runtime's change that the quickest iterations do not show */
	struct steady_change steady;
	GArray *entries; /* by table, and then the largest change first */
};

/* The runs must outlast the result. The caller frees `entries`. */
struct comparison comparison_make(const GArray *before, const GArray *after);

/* The program's own code that changed most in the direction of the runtime, beyond the noise; or NULL. */
const struct compared_entry *comparison_main_cause(const struct comparison *comparison);

/* The share by which the runtime has risen, as far as noise cannot explain that. */
double comparison_certain_rise(const struct comparison *comparison);

#endif
