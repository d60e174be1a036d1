/* samples.h: shares work among functions that have no frames: those that samples found, and throttled ones.
 *
 * A step of a program may be shorter than the time between two samples. So the samples of a row's like stretches of work,
 * those of one place and of about one length, are pooled, and each of these stretches is divided in the same proportions. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_SAMPLES_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_SAMPLES_H

#include "analyzer/analyses/graph/extract/places.h"

enum { SAMPLES_MOST_PENDING = 256, SAMPLES_MOST_PARTS = 65 };

struct place_time {
	uint32_t place;
	uint64_t time;
};

/* Evidence that some of the work at `around` was at `place`. */
struct place_sample {
	uint32_t around, place;
	uint64_t weight; /* a number of samples, or a throttled function's nanoseconds */
	bool is_time;
};

/* Those of a row's work that is yet to be written. */
struct pending_samples {
	ARRAY(struct place_sample) list;
};

struct samples {
	const struct graph *graph;
	struct map shares, pools;
};

struct samples samples_new(const struct graph *graph, const struct allocator *pool);

/* Functions and regions are not divided by samples. */
static inline bool samples_apply(enum code_kind kind)
{
	return kind < CODE_FUNCTION;
}

void samples_add(struct samples *samples, uint32_t row, struct pending_samples *pending, struct place_sample sample);

/* Some work is written: pools its pending samples. */
void samples_pool(struct samples *samples, uint32_t row, struct pending_samples *pending, struct place_time work);

/* Call when all the graph's operations are written, if `shares` is not empty. */
void samples_finish(struct samples *samples);

/* Afterwards, divides a stretch of work. Returns the number of parts. */
size_t samples_divide(struct samples *samples, uint32_t row, struct place_time work,
                      struct place_time parts[SAMPLES_MOST_PARTS]);

#endif
