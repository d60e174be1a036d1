/* entries.h: what a profile holds. */
#ifndef PROFILE_ENTRIES_H
#define PROFILE_ENTRIES_H

#include "profile/row.h"

/* Of a time, over the threads or ranks that have the entry. */
struct spread {
	uint64_t count, least, most, sum;
	uint32_t rank_of_most;
};

/* The part of an entry that is packed as it is. */
struct figures {
	uint32_t kind;
	uint32_t parent;    /* a path's parent or a counter's function; else NO_ITEM */
	uint32_t function;  /* a path's last function; else NO_ITEM. Both come earlier than the entry */
	uint32_t type;      /* a counter's */
	struct tally tally; /* a counter's sum is in `calls`; a state's or a device's time in `exclusive` */
	struct spread threads,
		ranks; /* of inclusive time for a path, else of exclusive time. A rank's is its longest thread's */
};

struct entry {
	struct map_key key;
	struct figures figures;
	const char *name, *location; /* never NULL */

	/* While a task is added: several numbers may have one label. */
	uint64_t row_time, task_time;
	uint32_t next_in_row, next_in_task;
	bool in_row, in_task;
};

struct totals {
	uint64_t ranks, threads, duration, events, untraced_calls, flush_time, worst_events;
	double event_cost;
	uint32_t incomplete, paths_folded;
};

/* Entries' texts are kept in large blocks, since the runtime's allocator gives whole pages. */
struct text_block {
	struct text_block *older;
	size_t size, used;
	char bytes[];
};

struct profile {
	const struct allocator *allocator;
	struct totals totals;
	struct map entries;
	struct text_block *texts;
};

static inline struct entry *profile_entry(const struct profile *profile, uint32_t index)
{
	return (struct entry *)profile->entries.items + index;
}

#endif
