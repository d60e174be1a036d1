/* mpi_calls.h: the waits in MPI calls. Ties each call to the messages, collectives, requests and epochs that it completes. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_MPI_CALLS_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_MPI_CALLS_H

#include "analyzer/analyses/graph/extract/mpi/epochs.h"
#include "analyzer/analyses/graph/extract/mpi/groups.h"
#include "analyzer/analyses/graph/extract/mpi/unlinked.h"

struct calling_row {
	struct group_member member; /* of the open call */
	uint32_t place, type;
	int64_t value;
	uint64_t
		unexplained; /* the time in receives and completions that have no message, and in epochs that have no peers */
	int64_t started_count, waited_count; /* of non-blocking collectives, in a trace without links */
};

struct mpi_calls {
	struct builder *builder;
	struct progress progress;
	struct messages messages;
	struct groups groups;
	struct epochs epochs;
	struct unlinked unlinked;
	struct calling_row *rows;
	struct map requests;
	bool lacks_lines;    /* some callers have none */
	bool lacks_messages; /* by the trace's notes. A completion that depends on nothing may then lack its partner */
};

void mpi_calls_start(struct mpi_calls *mpi, struct builder *builder);

/* Each is called after the line of the call's entry or exit, with the call's links so far in the row. */
void mpi_calls_enter(struct mpi_calls *mpi, struct built_row *row);
void mpi_calls_leave(struct mpi_calls *mpi, struct built_row *row);

#endif
