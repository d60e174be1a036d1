/* progress.h: finds waits for a partner that was ready, but stayed outside MPI and so moved no data.
 *
 * The trace does not show who moves the data. The evidence is that the partner was outside MPI for most of the wait, and
 * that the wait ended soon after it came back. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_PROGRESS_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_PROGRESS_H

#include "analyzer/analyses/graph/extract/builder.h"

enum { ABSENCES_KEPT = 4 };

struct progress_row {
	uint64_t left_mpi;
	uint32_t count;
	struct {
		uint64_t from;
		uint32_t end; /* a point */
	} absences[ABSENCES_KEPT];
};

struct progress {
	struct builder *builder;
	struct progress_row *rows;
	uint32_t last_back; /* the row whose absence ended last */

	/* Of the wait that is being ended. */
	ARRAY(uint32_t) partners;
	uint64_t bytes;
};

void progress_note_absence(struct progress *progress, struct built_row *row);

/* The row enters an MPI call or a polling loop. */
static inline void progress_enter(struct progress *progress, struct built_row *row)
{
	if (row->now >= progress->rows[row->index].left_mpi + EVIDENT_WAIT_NS)
		progress_note_absence(progress, row);
}

static inline void progress_leave(struct progress *progress, const struct built_row *row, uint64_t time)
{
	progress->rows[row->index].left_mpi = time;
}

/* The wait that is being ended needs this row to move so many bytes. */
static inline void progress_need(struct progress *progress, uint32_t partner, uint64_t bytes)
{
	*GRAPH_ADD(&progress->builder->model->pool, progress->partners) = partner;
	progress->bytes += bytes;
}

/* Adds an edge if some partner's absence explains the rest of the wait. Call it after the wait's other edges, which keep
 * the time until they are ready. */
void progress_depend(struct progress *progress, struct built_row *row, uint32_t place);

#endif
