/* balance.h: shares some work evenly between ranks, or between a team's threads, step by step.
 *
 * For threads, a step lies between two barriers. For ranks it lies between two collectives of all ranks; but where the
 * ranks do the work equally often, between their waits, each time is a step of its own.
 *
 * The graph is walked twice. The first walk measures each step, and the second is a replay. */
#ifndef ANALYZER_ANALYSES_GRAPH_BALANCE_H
#define ANALYZER_ANALYSES_GRAPH_BALANCE_H

#include "analyzer/analyses/graph/graph.h"

struct balance *balance_new(const struct graph *graph, bool of_threads);
void balance_free(struct balance *balance);

/* Both walks tell of every OP_PHASE. In the second, it returns the work that the row takes over, beyond its factor. */
double balance_phase(struct balance *balance, uint32_t row, enum op_phase phase);

/* Both walks tell of every OP_WAIT. */
void balance_wait(struct balance *balance, uint32_t row, bool in_mpi);

/* The first walk's work. */
void balance_measure(struct balance *balance, uint32_t row, double time);

void balance_end_measuring(struct balance *balance);

/* The second walk's work: returns the factor by which its time changes. */
double balance_factor(struct balance *balance, uint32_t row);

/* After both walks: the share of the work that was done by one thread with nearly all of its step. 0 between ranks. */
double balance_share_alone(const struct balance *balance);

#endif
