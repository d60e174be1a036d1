/* unlinked.h: the edges that a trace without links leaves to be inferred, such as Extrae's.
 *
 * A call that a group makes together, but whose group is not named, waits for all that have entered the same function.
 * A call that completes requests waits for the receiver of a recent send only where it evidently did. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_UNLINKED_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_UNLINKED_H

#include "analyzer/analyses/graph/extract/mpi/messages.h"

struct unlinked {
	struct messages *messages;
	uint32_t entries[CALL_VALUES]; /* points */
	struct recent_sends **sends;   /* for each row, or NULL */
};

void unlinked_start(struct unlinked *unlinked, struct messages *messages);
void unlinked_enter(struct unlinked *unlinked, struct built_row *row, int64_t call);

/* Call after the wait's other edges. */
void unlinked_leave(struct unlinked *unlinked, struct built_row *row, int64_t call);

#endif
