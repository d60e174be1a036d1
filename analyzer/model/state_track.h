/* state_track.h: the state of a row over time, as Paraver sees it. The row is Idle in a gap between states, and after
 * the earlier end of two states that overlap. */
#ifndef ANALYZER_MODEL_STATE_TRACK_H
#define ANALYZER_MODEL_STATE_TRACK_H

#include <glib.h>

#include "analyzer/read/record.h"

/* The row is in `state` from `begin` until `end`, or until the next state begins. */
struct state_track {
	uint64_t begin, end;
	uint64_t other_end; /* of a state that the current one overlaps */
	uint32_t state;
};

/* Returns the track after a state record, which must not be empty. */
static inline struct state_track state_track_next(const struct state_track *track, const struct trace_record *record)
{
	uint64_t pending = track->end > record->time ? track->end : track->other_end;
	if (G_LIKELY(pending <= record->time))
		return (struct state_track){record->time, record->end, 0, record->state};
	return (struct state_track){record->time, MIN(pending, record->end), MAX(pending, record->end), record->state};
}

#endif
