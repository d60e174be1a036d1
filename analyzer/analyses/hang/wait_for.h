/* wait_for.h: a wait-for graph, in which a node waits either for all of its targets or for any one of them. */
#ifndef ANALYZER_ANALYSES_HANG_WAIT_FOR_H
#define ANALYZER_ANALYSES_HANG_WAIT_FOR_H

#include "analyzer/read/trace.h"
#include "base/array.h"

enum wait_for_rule { FOR_ALL, FOR_ANY };
enum { TO_TARGET, TO_WAITER }; /* the two ways to follow an edge */

struct wait_for_node {
	enum wait_for_rule rule;
	uint32_t first_edge[2]; /* for each way: an edge's index + 1, or 0 */
	uint32_t missing;       /* the targets that it still needs. After solving, not 0 if it can never go on */
	uint32_t cycle;         /* after solving: the same number, above 0, for stuck nodes that reach each other */
	uint32_t mark;
};

struct wait_for_edge {
	uint32_t end[2], next[2]; /* for each way */
};

struct wait_for {
	ARRAY(struct wait_for_node) nodes;
	ARRAY(struct wait_for_edge) edges;
	uint32_t marks;
};

/* Returns the new node's index. One that waits for all of no targets can go on. */
uint32_t wait_for_add(struct wait_for *graph, enum wait_for_rule rule);
void wait_for_link(struct wait_for *graph, uint32_t waiter, uint32_t target);

/* Releases every node that can go on, and finds the cycles among the others. */
void wait_for_solve(struct wait_for *graph);

/* Whether a cycle waits for a stuck node outside it, for each cycle's number. The caller frees the array. */
bool *wait_for_open_cycles(const struct wait_for *graph);

/* Gives `mark` the new value of `marks` in these nodes, and in all that wait for them however indirectly. */
void wait_for_mark_waiters(struct wait_for *graph, const GArray *nodes);

void wait_for_clear(struct wait_for *graph);

#endif
