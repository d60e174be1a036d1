/* growth.h: how the work of a run has grown, beside the run of a scaling series that has the fewest threads. */
#ifndef ANALYZER_ANALYSES_FINDINGS_GROWTH_H
#define ANALYZER_ANALYSES_FINDINGS_GROWTH_H

#include "analyzer/analyses/efficiency/metrics.h"
#include "analyzer/analyses/graph/path.h"

/* Set only `scaling`. The first run that is analysed with it is the base. */
struct series {
	enum scaling scaling;
	uint32_t threads; /* of the base; 0 before that */
	struct map work;  /* the base's, by the name and line of the code; empty if its graph was withheld */
};

/* `path` is NULL if the graph is withheld. */
void growth_set_base(struct series *series, const struct metrics *metrics, const struct graph *graph,
                     const struct critical_path *path);

/* Returns each place's work, on all threads, beyond what perfect scaling would give. The caller frees the array. */
double *growth_by_place(const struct series *series, const struct metrics *metrics, const struct graph *graph,
                        const struct critical_path *path);

void growth_clear(struct series *series);

#endif
