/* filter.h: burst mode's filter, which turns a row's words into fewer words.
 *
 * A computation is a stretch in the Running state. One that lasts as long as the threshold is kept as a burst, with its
 * counters. All that lies between two bursts is a gap, of which only statistics are kept. Users' events, samples,
 * flushes, MPI_Init and MPI_Finalize pass through.
 *
 * The filter is deterministic and allocates nothing. Its state is plain data in the row's slot of the live file, so the
 * merge can finish the work of a killed process. Stored spools therefore depend on the layout of these structs.
 * That is why it has a bounded stack of frames of its own, and takes only the rules from replay.h. */
#ifndef SPOOL_BURST_FILTER_H
#define SPOOL_BURST_FILTER_H

#include "spool/burst/gap.h"
#include "spool/burst/tally.h"
#include "spool/replay.h"

enum {
	BURST_FRAMES = 1024, /* open frames that have a state; a deeper frame takes the state of its parent */
	BURST_COUNTERS = 64,
	BURST_HELD_WORDS = 512,
	BURST_OUTPUT_WORDS = 8192,
};

/* Only frames that have a state are stored. */
struct burst_frame {
	uint32_t depth; /* the number of frames below this one, stored or not */
	uint8_t state, activity;
	bool is_shown;
};

/* A counter's increases, indexed by IN_GAP and IN_COMPUTATION. */
struct burst_counter {
	uint64_t sums[2];
	uint32_t type;
	bool was_read[2];
};

struct burst_filter {
	uint32_t checksum; /* of the rest */
	bool is_device, needs_a_burst;
	uint16_t version;            /* of the spool's format; 0 in version 1 */
	uint64_t threshold;          /* ticks */
	uint64_t consumed, produced; /* positions in the row's words, before and after the filter */

	struct replay_clock clock;
	uint64_t activity_start;
	uint32_t depth, frame_count;
	struct burst_frame frames[BURST_FRAMES + 1]; /* the first is the row itself */
	bool in_use, paused;

	/* The current computation. Events within it are held back until it is known to be a burst or not. */
	bool computing, is_burst;
	uint32_t name; /* on a device's row, the definition of the kernel */
	uint64_t start, useful_ticks;
	uint32_t held_count;
	uint64_t held[BURST_HELD_WORDS];

	/* The last timed event, to which the values that follow belong. */
	bool follows_computation, ends_burst, is_mark, is_written;
	uint32_t counter_count;
	uint64_t sent, received;
	struct burst_counter counters[BURST_COUNTERS];

	struct gap gap;
	struct message_tally tally;
};
_Static_assert(sizeof(struct burst_filter) == 38848, "stored spools depend on the layout");

/* The end of a slot. One copy is valid while the other is updated; the slot's magic says which. */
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

/* What a filter needs of its caller, and where it writes. */
struct burst_pass {
	struct burst_definition (*definition)(void *context, uint32_t id);
	void *context;
	double ticks_per_ns;
	uint64_t *words; /* room for BURST_OUTPUT_WORDS */
	size_t count;    /* how many the last call wrote */
};

/* `words` are `count` of the row's, from `position` on. Filters those that earlier calls have not taken, and stops at
 * an invalid word. Returns true if the output is full: then call again. Otherwise, closes the row if `end` is given. */
bool burst_filter_run(struct burst_filter *filter, struct burst_pass *pass, const uint64_t *words, size_t count,
                      uint64_t position, const struct replay_end *end);

uint32_t burst_filter_checksum(const struct burst_filter *filter);

#endif
