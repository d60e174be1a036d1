/* pace.h: how much some code has changed, once the machine's pace in each run is taken out.
 *
 * A busy machine slows all code, and a regression only some. So a run's pace is the median over the other code, and each
 * code's time is fitted to it, in an analysis of covariance. */
#ifndef ANALYZER_ANALYSES_COMPARE_PACE_H
#define ANALYZER_ANALYSES_COMPARE_PACE_H

#include <stddef.h>

struct paced_times {
	const double *times; /* for each code: its time in the runs before, and then in those after */
	size_t codes, before, after;
};

struct paced_change {
	double change, noise; /* not finite if too little other code tells the pace, or it does not vary */
};

/* There must be at least four runs, or one on each side. The noise of those two is how far the other code strays. */
struct paced_change pace_change(struct paced_times all, size_t code);

#endif
