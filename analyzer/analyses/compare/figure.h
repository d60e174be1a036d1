/* figure.h: one figure, or one entry of a profile, on both sides of a comparison. */
#ifndef ANALYZER_ANALYSES_COMPARE_FIGURE_H
#define ANALYZER_ANALYSES_COMPARE_FIGURE_H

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
	enum run_table table;
	const struct run_entry *sides[SIDES]; /* NULL on the side that lacks it */
	struct compared_figure time;
	double calls[SIDES];
};

static inline const struct run_entry *compared_entry_latest(const struct compared_entry *entry)
{
	return entry->sides[AFTER] ?: entry->sides[BEFORE];
}

#endif
