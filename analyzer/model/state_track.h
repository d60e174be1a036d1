/* state_track.h: the state of a row over time, as Paraver sees it: Idle in a gap, and after the end of any state that
 * overlaps the current one. */
#ifndef ANALYZER_MODEL_STATE_TRACK_H
#define ANALYZER_MODEL_STATE_TRACK_H

#include <glib.h>

#include "analyzer/read/record.h"

/* The row is in `state` until `end`, or until the next state begins. Starts as zeros. */
struct state_track {
	uint64_t end;
	uint64_t other_end; /* of a state that the current one overlaps */
	uint32_t state;
};

/* The record must not be empty. */
static inline void state_track_begin(struct state_track *track, const struct trace_record *record)
{
	uint64_t pending = track->end > record->time ? track->end : track->other_end;
	if (G_LIKELY(pending <= record->time)) {
		track->end = record->end;
	} else {
		track->other_end = MAX(pending, record->end);
		track->end = MIN(pending, record->end);
	}
	track->state = record->state;
}

#endif
