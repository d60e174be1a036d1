/* spooled_row.h: where the words of one row (a thread or a device queue) are in the spool. Synthetic words fill the
 * gaps of lost events and close what was open at the end, so the player needs no special cases. */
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
	bool has_messages; /* or has the time to which a later extent's messages refer */
	bool has_base;     /* at its start */
};

struct spooled_row {
	ARRAY(struct row_extent) extents;
	struct bytes synthetic;
	ARRAY(uint64_t) unfinished; /* the words of the values that follow the reason for a cut */
	char *label;
	struct spool_placement placement; /* unknown if its capacity is 0 */
	uint32_t id, order;
	uint16_t number; /* in the trace, from 0 */

	/* The row's state after the words indexed so far. */
	uint64_t position, base, last_ticks, last_entry_ticks, unwind_ticks;
	uint32_t unwind_depth;
	bool in_use, paused;
};

/* Shows the time from the last event until `ticks` as lost. */
void spooled_row_bridge(struct worker *worker, struct spooled_row *row, uint64_t ticks);

/* Closes the row at `ticks`. A row that was cut short gets an event with the reason; if recording was stopped, the row
 * shows as disabled until `last_ticks`. */
void spooled_row_close(struct worker *worker, struct spooled_row *row, uint64_t ticks, enum cut_short cut_short,
                       uint64_t last_ticks);

/* Makes the row of a task that has no events; its ticks are the trace's nanoseconds. */
void spooled_row_make_absent(struct worker *worker, struct spooled_row *row, uint64_t duration);

#endif
