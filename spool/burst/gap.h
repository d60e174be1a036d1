/* gap.h: the statistics of the time between two bursts. */
#ifndef SPOOL_BURST_GAP_H
#define SPOOL_BURST_GAP_H

#include "spool/format.h"

enum activity {
	ACTIVITY_NONE,
	ACTIVITY_P2P,
	ACTIVITY_COLLECTIVE, /* on another communicator than the world's */
	ACTIVITY_WORLD,
	ACTIVITY_OTHER_MPI,
	ACTIVITY_USEFUL, /* this and the rest are OpenMP's */
	ACTIVITY_SYNC,
	ACTIVITY_OVERHEAD,
	ACTIVITY_COUNT
};

/* Of one direction of point-to-point messages. */
struct traffic {
	uint64_t messages, bytes, partners;
	uint64_t is_partner[(PARAVER_MAX_ROWS + 1) / 64];
};

struct gap {
	struct {
		uint64_t count, ticks, sent, received;
	} activities[ACTIVITY_COUNT];
	struct traffic out, in;
	bool has_mpi; /* the row has had an MPI call; it stays set */
};

/* The most that gap_put_start and gap_put_end write together. */
enum { GAP_MOST_WORDS = 80 };

void gap_add_message(struct gap *gap, const struct spool_message *end);

/* Adds to the line where the gap starts the zeros of the statistics that it has, but for its time in MPI. */
uint64_t *gap_put_start(const struct gap *gap, uint64_t *out);

/* Adds the statistics to the line where the gap ends, and starts them anew. */
uint64_t *gap_put_end(struct gap *gap, double ticks_per_ns, uint64_t *out);

#endif
