/* spooled_row.h: where one row's words lie. Made-up words bridge what was lost and close what was open at the end, so that
 * playing a row never meets a special case. */
#ifndef PARAVER_WRITER_INDEX_SPOOLED_ROW_H
#define PARAVER_WRITER_INDEX_SPOOLED_ROW_H

#include "events/types.h"
#include "paraver-writer/workers/worker.h"
#include "spool/format.h"

enum word_place { PLACE_EVENTS, PLACE_LIVE, PLACE_SYNTHETIC };

struct row_extent {
	uint64_t offset; /* in bytes */
	uint32_t words;
	uint8_t place;
	bool has_messages;
};

struct spooled_row {
	ARRAY(struct row_extent) extents;
	struct bytes synthetic;
	char *label;
	struct spool_placement placement; /* no capacity: unknown */
	uint32_t id, order;
	uint16_t number; /* in the trace, from 0 */

	/* How things stand after the words seen so far. */
	uint64_t position, base, last_ticks, last_entry_ticks, unwind_ticks;
	uint32_t unwind_depth;
	bool in_use, paused;
};

void spooled_row_add(struct worker *worker, struct spooled_row *row, struct row_extent extent);

/* Shows the time from the last event until `ticks` as lost. */
void spooled_row_bridge(struct worker *worker, struct spooled_row *row, uint64_t ticks);

/* Closes the row at `ticks`. One that was cut short says why, and one that was stopped is disabled until `last_ticks`. */
void spooled_row_close(struct worker *worker, struct spooled_row *row, uint64_t ticks, enum cut_short cut_short,
                       uint64_t last_ticks);

/* Makes the row of a task that has no events; its ticks are the trace's nanoseconds. */
void spooled_row_make_absent(struct worker *worker, struct spooled_row *row, uint64_t duration);

#endif
