/* excess_work.h: finds the code in which a late thread works longest beyond the mean of its peers. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_EXCESS_WORK_H
#define ANALYZER_ANALYSES_EFFICIENCY_EXCESS_WORK_H

#include "analyzer/analyses/efficiency/finding_list.h"

struct excess_work {
	uint32_t code;
	double time;
	bool alone; /* no peer runs it at all */
};

/* Adds the excess of the finding's row to the finding, if it explains a fair part of one peer's `wait`; else returns
 * zeros. The peers are the other ranks' first threads if `among_ranks`, else all other workers. */
struct excess_work excess_work_explain(struct finding_list *list, struct finding *finding, bool among_ranks,
                                       double wait);

#endif
