/* repeat.h: stretches of a sequence that repeat exactly, the sizes of their messages too. */
#ifndef ANALYZER_ANALYSES_LOOPS_REPEAT_H
#define ANALYZER_ANALYSES_LOOPS_REPEAT_H

#include "analyzer/analyses/loops/sequence.h"

enum { LEAST_ITERATIONS = 3 };

/* From the position `first` on, the same `length` entries come `count` times. */
struct repeat {
	uint64_t first, length, count;
};

/* The length of what repeats furthest from a few places in the sequence; 0 if nothing does. */
uint64_t repeat_find_length(const struct sequence *sequence);

struct repeat_walk {
	struct repeat repeat;
	uint64_t position;
	struct sequence_reader reader, ahead;
};

/* g_free frees the result. */
struct repeat_walk *repeat_walk_new(const struct sequence *sequence, uint64_t length);

/* Moves `walk->repeat` to the next one that has LEAST_ITERATIONS. False after the last. */
bool repeat_next(struct repeat_walk *walk);

#endif
