/* function_table.h: what a row knows of its functions. Only the row's own thread changes it, while it is acquired. */
#ifndef RUNTIME_FUNCTIONS_FUNCTION_TABLE_H
#define RUNTIME_FUNCTIONS_FUNCTION_TABLE_H

#include "base/array.h"
#include "runtime/core/record/thread.h"

/* Follows the declaration of something that the source for Python uses too. */
#define FUNCTIONS_API(name) RELEASE_API(functions, name)

/* One function on one row. Times are ticks. */
struct function_stats {
	/* While it is traced: the time within it in this window, up to `since`, and its calls.
	 * While it is throttled: the same for its latest probes, and their number. */
	_Alignas(64) uint64_t since;
	uint64_t ticks;
	uint32_t calls;
	uint32_t depth; /* the row's depth at the outermost traced call in progress */

	_Atomic uint64_t untraced, reported; /* calls */
	int64_t own, callees;                /* estimated, and not yet reported */
	uint32_t beat;                       /* heartbeat_count at the last probe */
	uint8_t gap, countdown;              /* spans from the last probe to the next, and from now */
	bool throttled, last_probe_was_long;
};

struct untraced_call {
	uint32_t id;
	uint32_t depth; /* the row's, at the entry */
};

/* A span that is being timed (estimate.h). */
struct probe {
	uint32_t weight; /* how many spans it stands for; 0 if there is no probe */
	uint32_t depth;  /* this and the next three are the row's at the start */
	const uint64_t *cursor;
	uint64_t position, base;
	uint64_t start, clock_cost;
};

struct function_table {
	struct function_stats *items; /* by definition ID */
	size_t count;
	ARRAY(struct untraced_call) open; /* the untraced calls in progress, outermost first */
	struct probe probe;
	uint64_t random, first_throttled;
	struct function_table *next;
};

HOT_INLINE struct function_table *function_table_of(const struct thread *thread)
{
	return ROW_DATA(thread, ROW_DATA_FUNCTIONS, struct function_table);
}

/* There must be an untraced call in progress. */
HOT_INLINE struct untraced_call *function_table_innermost(const struct function_table *table)
{
	return &table->open.items[table->open.count - 1];
}

#endif
