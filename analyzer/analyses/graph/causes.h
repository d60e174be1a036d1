/* causes.h: charges each wait to the work that caused it, however many rows away. The charges add up to the waits.
 *
 * These are Scalasca's delay costs, short-term and long-term together (Böhme et al., ACM TOPC 3(2), 2016). When B holds
 * up A, their times since they last met are compared. The wait is shared between the places in which B spent longer, and
 * the causes of B's own waits. */
#ifndef ANALYZER_ANALYSES_GRAPH_CAUSES_H
#define ANALYZER_ANALYSES_GRAPH_CAUSES_H

#include "analyzer/analyses/graph/graph.h"

struct cause {
	struct map_key key;
	uint32_t place, row; /* at fault */
	enum wait_kind kind; /* of the waits that it causes directly */
	double time;         /* of all the waits that are charged to it */

	/* The wait with the largest direct charge: who waited, in which place, and when. */
	double worst;
	uint32_t waiter, seen_in;
	uint64_t from, to;
};

struct causes {
	struct map causes;
	uint64_t (*waits)[WAIT_KINDS]; /* for each place, the waiting that is seen in it */
};

struct causes causes_find(const struct graph *graph);
void causes_clear(struct causes *causes);

#endif
