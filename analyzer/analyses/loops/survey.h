/* survey.h: a look at every iteration of a loop, for the odd ones and for a stretch that stands for the rest. */
#ifndef ANALYZER_ANALYSES_LOOPS_SURVEY_H
#define ANALYZER_ANALYSES_LOOPS_SURVEY_H

#include "analyzer/analyses/loops/loops.h"

enum { SURVEY_MOST_ODD = 10 };

struct odd_iteration {
	uint64_t number;
	struct time_window time;
	bool has_other_calls; /* else it is only slow */
	uint32_t extra;       /* the first symbol that a usual iteration lacks, or NO_SYMBOL */
};

struct loop_survey {
	uint64_t shortest, longest;
	double mean, deviation;

	uint64_t slow_count, different_count;
	uint64_t rhythm; /* the distance between those that make other calls, if it is always the same; else 0 */
	size_t odd_count;
	struct odd_iteration odd[SURVEY_MOST_ODD]; /* the longest, in the order of the run */

	uint64_t first, last; /* of the representative stretch; 0 if there is none */
	struct time_window stretch;
};

struct loop_survey loop_survey(const struct sequence *sequence, const struct loop *loop);

#endif
