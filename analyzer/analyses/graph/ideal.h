/* ideal.h: the run on an ideal network, by the rules that BasicAnalysis gives Dimemas. MPI calls cost nothing, a large
 * blocking send waits for its receive to be posted, and a collective waits for all its members.
 *
 * So a row may depend on what happened after it in the measured run. Its steps are then queued until that is known. */
#ifndef ANALYZER_ANALYSES_GRAPH_IDEAL_H
#define ANALYZER_ANALYSES_GRAPH_IDEAL_H

#include "analyzer/analyses/graph/graph.h"

/* A send of this many bytes or more waits for its receiver. If that deadlocks, the reference tries the second limit. */
enum { IDEAL_EAGER_LIMIT = 32 << 10, IDEAL_SECOND_EAGER_LIMIT = 256 << 10 };

struct ideal_run {
	uint64_t runtime;
	uint64_t most_outside; /* the longest time of any rank outside MPI */
	const char *withheld;  /* NULL, or a clause on why there is no runtime */
};

/* The measured run on the ideal network. The rest of this file lets a replay make other changes too. */
struct ideal_run ideal_find(const struct graph *graph);

/* `latency` and `ns_per_byte` are 0 for the ideal network itself. */
struct ideal *ideal_new(const struct graph *graph, double eager_limit, double latency, double ns_per_byte);

/* Takes a point's or an edge's operation that has OP_IDEAL. `outside` is the row's whole time outside MPI so far. */
void ideal_take(struct ideal *ideal, uint32_t row, double outside, uint64_t op);

/* Ends a task's first row. */
void ideal_end(struct ideal *ideal, uint32_t row, double outside);

/* Frees the replay. */
struct ideal_run ideal_finish(struct ideal *ideal);

#endif
