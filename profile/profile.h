/* profile.h: where the time went, by function, call path, MPI call, kernel and counter.
 *
 * A profile_row sums the events of one row (a thread, or a device's queue) by type and value. The rows of a task are
 * then added to a profile, which is keyed by labels, so that the profiles of several processes can be combined.
 *
 * Memory is bounded whatever the length of the run. Nothing here exits, locks or uses global data. When memory or a
 * limit runs out, the profile keeps what it has and gets a note. Times are nanoseconds. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "base/table.h"
#include "profile/row.h"

/* How a time varies over the threads or ranks that have the entry. */
struct time_spread {
	uint64_t count, least, most, sum;
	uint32_t rank_of_most;
};

/* The part of an entry that snapshots store byte for byte. */
struct entry_figures {
	uint32_t kind;
	uint32_t parent; /* a path's parent or a counter's function; else NO_ITEM */
	uint32_t
		function; /* a path's last function or a call site's call; else NO_ITEM. Both indices are below the entry's */
	uint32_t type;          /* a counter's */
	struct entry_sums sums; /* a counter's sum is in `calls`; a state's or a device's time in `exclusive` */
	/* Of the inclusive time for a path, else of the exclusive time. A rank's time is that of its longest thread. */
	struct time_spread threads, ranks;
};

struct profile_entry {
	struct map_key key;
	struct entry_figures figures;
	const char *name, *location; /* never NULL */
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

enum { PROFILE_MAX_ENTRIES = 1 << 18 };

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

/* Whether a throttled function's times leave out some of its calls, as release 0.1.0 recorded them. */
static inline bool sums_lack_time(const struct entry_sums *sums)
{
	return sums->untraced_calls > sums->estimated_calls;
}

static inline bool kind_is_path(enum entry_kind kind)
{
	return kind == KIND_PATH || kind == KIND_SAMPLED_PATH;
}

static inline bool kind_is_called(enum entry_kind kind)
{
	return kind <= KIND_PATH || kind == KIND_OTHER_CALL || kind == KIND_CALL_SITE;
}

#define IDENTITY(its_kind) ((struct entry_figures){.kind = (its_kind), .parent = NO_ITEM, .function = NO_ITEM})

/* Finds or adds the entry with the kind, parent and function of `identity`. NO_ITEM if there is no room. */
uint32_t profile_find_entry(struct profile *profile, const struct entry_figures *identity, const char *name,
                            const char *location);

/* Each returns NULL if there is no label. The text need only last until the next call. */
struct profile_labels {
	const char *(*type)(void *context, uint32_t type);
	const char *(*value)(void *context, uint32_t type, int64_t value);
	void *context;
	/* May be NULL. The function into which a sample's was inlined, `levels` further out. */
	const char *(*inlined_into)(void *context, int64_t value, uint32_t levels);
};

/* NULL without memory. */
struct profile *profile_new(const struct allocator *allocator);
void profile_free(struct profile *profile);

void profile_add_sums(struct entry_sums *sum, const struct entry_sums *more);
void profile_add_spread(struct time_spread *sum, const struct time_spread *more);

/* A sentence on how the run was recorded or what it lacks. Equal notes are kept once.
 * A TRACE_EVENT_COST_NOTE is not kept, but gives the estimate of the tracer's overhead. */
void profile_add_note(struct profile *profile, const char *note);

/* The profile as bytes for profile_combine on the same kind of machine, after `margin` bytes for the caller's use. The
 * caller frees them with the profile's allocator. NULL without memory. */
void *profile_pack(const struct profile *profile, size_t margin, size_t *size);

/* Adds the packed profile of other tasks. False if the bytes are not one. */
bool profile_combine(struct profile *profile, const void *packed, size_t size);

enum { PROFILE_USUAL_LINES = 30 };

/* Each table shows its `lines` largest rows. False if memory ran out. */
bool profile_write(const struct profile *profile, enum format format, size_t lines, FILE *file);

/* The names that the JSON form has for an entry's kind, and for the table that lists it. NULL if there is none. */
const char *profile_kind_name(enum entry_kind kind);
const char *profile_section_key(enum entry_kind kind);

#endif
