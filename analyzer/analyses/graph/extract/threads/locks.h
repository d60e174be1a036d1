/* locks.h: the edges of OpenMP's locks and critical sections, and of pthreads.
 *
 * A thread depends on a lock's last holder only where it had to wait, since a faster run need not keep the order.
 * Ordered sections do keep it. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_THREADS_LOCKS_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_THREADS_LOCKS_H

#include "analyzer/analyses/graph/extract/builder.h"

struct locking_row {
	int64_t address, line; /* of the OpenMP lock that the row took last */
	uint32_t awaited;      /* the point of its pthread barrier */
};

struct locks {
	struct builder *builder;
	struct locking_row *rows;
	struct map releases;
	uint32_t *unjoined; /* for each task, its pthreads */
};

void locks_start(struct locks *locks, struct builder *builder);

/* A frame of ROLE_LOCK begins. The row's place is that around it. */
void locks_step(struct locks *locks, struct built_row *row, struct graph_code code);

void locks_enter_pthread_call(struct locks *locks, struct built_row *row, int64_t call);
void locks_leave_pthread_call(struct locks *locks, struct built_row *row, int64_t call);
void locks_begin_pthread(struct locks *locks, struct built_row *row);
void locks_end_pthread(struct locks *locks, struct built_row *row);

#endif
