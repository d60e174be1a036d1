/* row.h: what a profile_row has gathered. */
#ifndef PROFILE_ROW_H
#define PROFILE_ROW_H

#include "base/array.h"
#include "base/map.h"
#include "events/counter_pair.h"
#include "profile/profile.h"

/* The first ones are things that are entered and left, all called functions here. */
enum kind {
	KIND_FUNCTION,
	KIND_PARALLEL,
	KIND_TASK,
	KIND_MPI,
	KIND_ACCELERATOR_CALL,
	KIND_KERNEL,
	KIND_TRANSFER,
	KIND_PATH,
	KIND_STATE,
	KIND_DEVICE,
	KIND_COUNTER,
	KIND_NOTE,
	KIND_COUNT
};
_Static_assert(KIND_TRANSFER == ROLE_TRANSFER - ROLE_FUNCTION, "the first kinds follow the roles");

/* An index that stands for no item. */
#define NO_ITEM UINT32_MAX

enum { ROW_STATES = 64 };

struct tally {
	uint64_t calls, untraced_calls, inclusive, exclusive;
	union {
		uint64_t waiting;
		uint64_t unpaired; /* of instructions or cycles: the part that was counted without the other */
	};
	uint64_t bytes, sent, received;
};

/* The key is the type with the line's value above it, and the value. */
struct row_function {
	struct map_key key;
	struct tally tally;
	enum kind kind;
	uint32_t open; /* frames; only the outermost adds to the inclusive time */
	int64_t line;
};

/* The key is the parent path, which comes earlier, and the function. */
struct row_path {
	struct map_key key;
	uint64_t calls, inclusive, exclusive;
};

/* The key is the function, or NO_ITEM for the whole row, and the type. */
struct row_counter {
	struct map_key key;
	uint64_t sum, paired;
};

struct frame {
	uint64_t entered;
	uint32_t type, function;
	uint32_t path; /* its own, or that of the nearest frame that has one */
	bool owns_path;
};

struct profile_row {
	const struct allocator *allocator;
	uint64_t now;
	uint32_t state;
	uint32_t interval_function; /* what was on top just before now: the next counter readings are its */
	ARRAY(struct frame) frames;
	size_t lost_depth;      /* open frames for which there was no room */
	uint32_t entering_type; /* of an entry that waits for its line; else 0 */
	int64_t entering_value, throttled;
	bool resuming;    /* entries open a fiber's frames again, and are no calls */
	bool was_paused;  /* just before now, so the next counter readings are left out */
	bool crossed_now; /* something was entered or left at this instant */
	bool flushing, incomplete, paths_folded, has_several_sets, is_monitor;
	struct counter_pair pair;
	uint64_t start, events, flush_time, busy_time;
	struct map functions, paths, counters;
	char *device;
	uint64_t state_times[ROW_STATES];
};

#endif
