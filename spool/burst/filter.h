/* filter.h: burst mode's filter. It turns a row's words into fewer: the long stretches of computation, with the counters
 * at both ends and statistics between them. Users' events and samples stay, and so do MPI_Init and MPI_Finalize.
 *
 * It is plain data, and the same words in always give the same words out. It lies in the row's slot, so the merge can
 * go on from where a process was killed. Nothing here allocates. */
#ifndef SPOOL_BURST_FILTER_H
#define SPOOL_BURST_FILTER_H

#include "spool/burst/gap.h"
#include "spool/burst/tally.h"
#include "spool/replay.h"

enum {
	BURST_FRAMES = 1024, /* nested ones that have a state; deeper ones take that of the frame around them */
	BURST_COUNTERS = 64,
	BURST_HELD_WORDS = 512,
	BURST_OUTPUT_WORDS = 8192,
};

struct burst_frame {
	uint32_t depth; /* of the frames below it, with a state or not */
	uint8_t state, activity;
	bool is_shown;
};

/* Its increase in the gap, and in the computation that is going on. */
struct burst_counter {
	uint64_t sums[2];
	uint32_t type;
	bool was_read[2];
};

struct burst_filter {
	uint32_t checksum; /* of the rest */
	bool is_device, needs_a_burst;
	uint64_t threshold;          /* ticks */
	uint64_t consumed, produced; /* positions in the row's words, before and after the filter */

	uint64_t base, ticks, activity_start;
	uint32_t depth, frame_count;
	struct burst_frame frames[BURST_FRAMES + 1]; /* the first is the row itself */
	bool in_use, paused;

	/* The computation that is going on. Until it is known to be kept, the events within it are held. */
	bool computing, is_kept;
	uint32_t name; /* the definition that shows it */
	uint64_t start, useful_ticks;
	uint32_t held_count;
	uint64_t held[BURST_HELD_WORDS];

	/* The last timed event. */
	bool ends_computation, ends_burst, keeps_values, is_written;
	uint32_t counter_count;
	uint64_t sent, received;
	struct burst_counter counters[BURST_COUNTERS];

	struct gap gap;
	struct message_tally tally;
};

/* The end of a slot. One is whole while the other is worked on; the slot's magic says which. */
struct burst_filters {
	struct burst_filter copies[2];
};
enum { BURST_BLOCK_WORDS = SPOOL_BLOCK_WORDS - sizeof(struct burst_filters) / 8 };

static inline struct burst_filters *burst_filters_of(const struct spool_slot *slot)
{
	return (struct burst_filters *)((uintptr_t)slot + SPOOL_SLOT_BYTES) - 1;
}

struct burst_definition {
	uint32_t type, state;
	int64_t value;
};

/* One use of a filter. */
struct burst_pass {
	struct burst_definition (*meaning)(void *context, uint32_t id);
	void *context;
	double ticks_per_ns;
	uint64_t *words; /* room for BURST_OUTPUT_WORDS */
	size_t count;    /* how many the last call wrote */
};

/* `words` are `count` of the row's, from `position` on. Takes those that it has not yet seen, until the output is full
 * or a word makes no sense. Returns whether to call it again; if not, and `end` is given, it has closed the row. */
bool burst_filter_run(struct burst_filter *filter, struct burst_pass *pass, const uint64_t *words, size_t count,
                      uint64_t position, const struct replay_end *end);

uint32_t burst_filter_checksum(const struct burst_filter *filter);

#endif
