/* samples.h: counts one row's samples by call stack. Every sample has the same weight. */
#ifndef PROFILE_SAMPLES_H
#define PROFILE_SAMPLES_H

#include "base/map.h"
#include "events/types.h"

/* The minor key is a function's value. The major key has the number of a caller (its index + 1, or 0 for none) in bits
 * 0-31: for a caller, that of the next one inwards; for a sampled place, that of its outermost one, with the value of
 * its line in bits 32-63. So the places of one function share their callers. */
struct stack_node {
	struct map_key key;
	uint64_t samples; /* of a place */
};

struct row_samples {
	struct map callers, places;
	/* The sample whose callers are still coming. Its function is 0 if there is none. */
	int64_t function, line;
	uint32_t outermost;
	bool is_cut; /* one of its callers had no room */
	bool were_cut, were_lost;
};

struct row_samples samples_empty(const struct allocator *allocator);

/* Takes the events of FAMILY_SAMPLES, in their order. A sample that is not `useful` is left out. */
void samples_take(struct row_samples *samples, uint32_t type, int64_t value, bool useful);

/* Call after the last event. */
void samples_end(struct row_samples *samples);

/* Whether a sample in this state shows work. A thread that has been in no team is Idle only for want of hooks. */
static inline bool samples_count_in(uint32_t state, bool was_in_team)
{
	return state == STATE_RUNNING || (state == STATE_IDLE && !was_in_team);
}

#endif
