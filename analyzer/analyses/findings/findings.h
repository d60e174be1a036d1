/* findings.h: the changes that would shorten a run most, each priced by a replay. */
#ifndef ANALYZER_ANALYSES_FINDINGS_FINDINGS_H
#define ANALYZER_ANALYSES_FINDINGS_FINDINGS_H

#include "analyzer/analyses/findings/growth.h"
#include "analyzer/analyses/graph/ideal.h"

struct findings {
	struct table table; /* a row for each, the largest gain first */
	unsigned doubtful;  /* left out, since waiting for a core could explain them */
	struct ideal_run ideal;
};

/* `region` is NULL, or the name of the only region that may be changed. `series` may be NULL. A withheld graph has no
 * findings. */
struct findings findings_find(const struct graph *graph, const struct metrics *metrics, const char *region,
                              struct series *series);

#endif
