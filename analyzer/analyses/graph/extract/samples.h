/* samples.h: where no function or region is recorded, shares a row's work among the functions that samples found.
 *
 * The samples of one stretch of work have equal shares of it. A stretch with none goes to the function of the row's last
 * sample in the same place. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_SAMPLES_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_SAMPLES_H

#include "analyzer/analyses/graph/extract/places.h"

enum { SAMPLES_KEPT = 16 };

struct place_time {
	uint32_t place;
	uint64_t time;
};

struct sampled_row {
	uint32_t count;
	struct {
		uint32_t around, place, times;
	} samples[SAMPLES_KEPT];
};

struct samples {
	struct sampled_row **rows; /* NULL for a row that has had no sample */
	struct map last;           /* of struct place_child, by the row and the place of the work */
};

static inline bool samples_apply(enum code_kind kind)
{
	return kind < CODE_FUNCTION;
}

/* A sample of the function at `place`, during work at `around`. False if the row has no room for another. */
bool samples_add(struct samples *samples, uint32_t row, uint32_t around, uint32_t place);

/* Divides some work into at most SAMPLES_KEPT parts, and returns their number. */
uint32_t samples_divide(struct samples *samples, const struct graph *graph, uint32_t row, struct place_time work,
                        struct place_time *parts);

#endif
