/* slicer.h: in each round, divides the next interval of time into slices with equal numbers of records, and sends each
 * worker the records of one slice from all workers' queues. */
#ifndef PARAVER_WRITER_RECORDS_SLICER_H
#define PARAVER_WRITER_RECORDS_SLICER_H

#include "paraver-writer/records/queue.h"

struct slicer {
	struct record_queue *queue;
	struct shuffle shuffle; /* `in` has the slice: a sorted series from each worker */
	struct slice_cut *cuts;
	uint64_t *counts;
	uint64_t reached; /* the time up to which the rounds have come */
};

void slicer_open(struct slicer *slicer, struct record_queue *queue);

/* The slices go to the workers in turn, from `leader` on, and last until the queue is filled again.
 * Returns false for the last round. */
bool slicer_round(struct slicer *slicer, size_t leader);

#endif
