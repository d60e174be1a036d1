/* counter_pair.h: finds the intervals in which both instructions and cycles were counted. Counter sets take turns, so
 * a ratio of the two totals would compare different times. The counters of a set are read at the same instant. */
#ifndef EVENTS_COUNTER_PAIR_H
#define EVENTS_COUNTER_PAIR_H

#include "events/types.h"

struct counter_pair {
	uint64_t time, instructions, cycles;
};

/* Takes a row's next counter reading or change of set. True if `pair` now holds both counts of one interval. The 0
 * with which a counter joins a set does not count as a reading. */
static inline bool counter_pair_take(struct counter_pair *pair, uint64_t time, uint32_t type, uint64_t increase)
{
	if (time != pair->time || type == TYPE_COUNTER_SET || (pair->instructions && pair->cycles))
		*pair = (struct counter_pair){.time = time};
	if (type == TYPE_INSTRUCTIONS)
		pair->instructions += increase;
	else if (type == TYPE_CYCLES)
		pair->cycles += increase;
	return pair->instructions && pair->cycles;
}

#endif
