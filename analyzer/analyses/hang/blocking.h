/* blocking.h: what each rank of a stopped job waits for, as a wait-for graph.
 *
 * What the trace does not tell counts as able to go on, so a cycle is never a guess. As in the MPI standard, a send may
 * wait for its receive, and a collective for all its members. */
#ifndef ANALYZER_ANALYSES_HANG_BLOCKING_H
#define ANALYZER_ANALYSES_HANG_BLOCKING_H

#include "analyzer/analyses/hang/stops.h"
#include "analyzer/analyses/hang/wait_for.h"

/* A call that has lasted less than this may only be under way. */
enum { BLOCKING_LEAST_NS = 50000000 };

struct blocked_row {
	const char *wants; /* such as "for a message from rank 1 with tag 7"; NULL if not known */
	const struct unfinished_operation *receive; /* the first of its receives that no send fits, or NULL */
	bool sends;                                 /* it waits for a receiver */
	bool is_stalled;                            /* in a collective that every member has entered */
	bool has_choice;                            /* one of several ranks could release it */
};

struct blocking {
	const struct stops *stops;
	struct wait_for graph; /* its first nodes are the tasks */
	struct blocked_row *rows;
	bool *is_free; /* for each task: whether it is outside MPI */
	struct map sends, receives, shared_nodes;
};

/* Builds the graph, and solves it. */
struct blocking blocking_find(const struct stops *stops);
void blocking_clear(struct blocking *blocking);

/* Whether the row is in an MPI call or a polling loop. A rank that has entered MPI_Finalize stays there. */
bool blocking_in_mpi(const struct row_stop *stop);

/* A send that no receive fits, and that differs from this receive only in its tag, communicator, source or
 * destination. NULL if there is none. */
const struct unfinished_operation *blocking_near_miss(const struct blocking *blocking,
                                                      const struct unfinished_operation *receive);

#endif
