/* entries.h: what a profile holds. */
#ifndef PROFILE_ENTRIES_H
#define PROFILE_ENTRIES_H

#include "profile/row.h"

/* How a time varies over the threads or ranks that have the entry. */
struct time_spread {
	uint64_t count, least, most, sum;
	uint32_t rank_of_most;
};

/* The part of an entry that snapshots store byte for byte. */
struct entry_figures {
	uint32_t kind;
	uint32_t parent;        /* a path's parent or a counter's function; else NO_ITEM */
	uint32_t function;      /* a path's last function; else NO_ITEM. Both indices are below the entry's */
	uint32_t type;          /* a counter's */
	struct entry_sums sums; /* a counter's sum is in `calls`; a state's or a device's time in `exclusive` */
	/* Of the inclusive time for a path, else of the exclusive time. A rank's time is that of its longest thread. */
	struct time_spread threads, ranks;
};

enum profile_scope { SCOPE_ROW, SCOPE_TASK, SCOPES };

struct profile_entry {
	struct map_key key;
	struct entry_figures figures;
	const char *name, *location; /* never NULL */

	/* Used while a task is added, since several of a row's values may have this entry's label. */
	struct scope_time {
		uint64_t time;
		uint32_t next; /* in the list of the entries that the scope has touched */
		bool is_listed;
	} scopes[SCOPES];
};

/* Snapshots store this too. */
struct profile_totals {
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
	struct profile_totals totals;
	struct map entries;
	struct text_block *texts;
};

static inline struct profile_entry *profile_entry(const struct profile *profile, uint32_t index)
{
	return (struct profile_entry *)profile->entries.items + index;
}

#endif
