/* gap.h: the statistics of the time between two bursts. */
#ifndef SPOOL_BURST_GAP_H
#define SPOOL_BURST_GAP_H

#include "spool/format.h"

enum gap_activity {
	GAP_NONE,
	GAP_P2P,
	GAP_COLLECTIVE, /* on a communicator other than MPI_COMM_WORLD */
	GAP_WORLD,
	GAP_OTHER_MPI,
	GAP_USEFUL, /* this and the rest are OpenMP's */
	GAP_SYNC,
	GAP_OVERHEAD,
	GAP_ACTIVITIES
};

/* The point-to-point messages of one direction. */
struct gap_traffic {
	uint64_t messages, bytes, partners;
	uint64_t is_partner[(PARAVER_MAX_ROWS + 1) / 64];
};

struct gap {
	struct {
		uint64_t count, ticks, sent, received;
	} activities[GAP_ACTIVITIES];
	struct gap_traffic out, in;
	bool has_mpi; /* the row has made an MPI call, in any gap */
};

/* The most that gap_put_start and gap_put_end write together. */
enum { GAP_MOST_WORDS = 80 };

void gap_add_message(struct gap *gap, const struct spool_message *message);

/* Writes a 0 for each statistic that gap_put_end will write, except the time in MPI. These belong at the gap's start. */
uint64_t *gap_put_start(const struct gap *gap, uint64_t *out);

/* Writes the statistics, which belong at the gap's end, and resets them. */
uint64_t *gap_put_end(struct gap *gap, double ticks_per_ns, uint64_t *out);

#endif
