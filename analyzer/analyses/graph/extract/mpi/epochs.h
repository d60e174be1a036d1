/* epochs.h: the edges of one-sided communication without fences. An access waits for its target's MPI_Win_post, for the
 * last holder of its lock, or for the target to enter MPI. MPI_Win_wait waits for the origins' MPI_Win_complete. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_EPOCHS_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_EPOCHS_H

#include "analyzer/analyses/graph/extract/mpi/messages.h"

struct epochs {
	struct messages *messages;
	struct map signals;
};

void epochs_start(struct epochs *epochs, struct messages *messages);

/* The row's open call may let its peers go on. */
void epochs_signal(struct epochs *epochs, struct built_row *row);

void epochs_leave(struct epochs *epochs, struct built_row *row);

#endif
