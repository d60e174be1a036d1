#include "runtime/core/process/clock_sync.h"

#include <stdlib.h>

#include "runtime/core/files/spool.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/ranks.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/hold.h"

enum { ROUND_TRIPS = 16 };

struct rank_clock {
	uint64_t clock, rank;
};

static int by_clock(const void *left, const void *right)
{
	const struct rank_clock *a = left, *b = right;
	return a->clock != b->clock ? (a->clock > b->clock) - (a->clock < b->clock)
	                            : (a->rank > b->rank) - (a->rank < b->rank);
}

static int by_rank(const void *left, const void *right)
{
	const struct rank_clock *a = left, *b = right;
	return (a->rank > b->rank) - (a->rank < b->rank);
}

/* A leader is the lowest recording rank of a clock. Leaves the leaders in `members`, by rank, and returns their
 * count. */
static size_t find_leaders(struct transport *transport, struct rank_clock *members)
{
	size_t ranks = (size_t)transport->size, leaders = 0;
	members[transport->rank] =
		(struct rank_clock){spool_path() ? this_process.id.clock >> 1 | 1 : 0, (uint64_t)transport->rank};
	transport->reduce(transport, (uint64_t *)members, 2 * ranks, REDUCE_MAX);
	qsort(members, ranks, sizeof *members, by_clock);
	for (size_t i = 0; i < ranks; i++)
		if (members[i].clock != (leaders ? members[leaders - 1].clock : 0))
			members[leaders++] = members[i];
	qsort(members, leaders, sizeof *members, by_rank);
	return leaders;
}

static void serve(struct transport *transport, int peer, uint64_t offset)
{
	for (int trip = 0; trip < ROUND_TRIPS; trip++) {
		uint64_t now = 0;
		ranks_pass(transport, peer, &now, sizeof now, false);
		now = clock_instant().ns + offset;
		ranks_pass(transport, peer, &now, sizeof now, true);
	}
}

/* Returns what to add to this clock's real time. The quickest round trip has the smallest error. */
static uint64_t ask(struct transport *transport, int peer)
{
	uint64_t quickest = UINT64_MAX, offset = 0;
	for (int trip = 0; trip < ROUND_TRIPS; trip++) {
		uint64_t asked = clock_instant().ns, theirs = 0;
		ranks_pass(transport, peer, &theirs, sizeof theirs, true);
		ranks_pass(transport, peer, &theirs, sizeof theirs, false);
		uint64_t took = clock_instant().ns - asked;
		if (took < quickest) {
			quickest = took;
			offset = theirs - (asked + took / 2);
		}
	}
	return offset;
}

static void record(uint64_t offset)
{
	struct spool_instant now = clock_instant();
	now.ns += offset;
	struct hold hold;
	hold_lock(&hold);
	spool_append(&(struct spool_chunk_parts){CHUNK_CLOCK_SYNC, &now, .fixed_bytes = sizeof now});
	hold_unlock(&hold);
}

void clock_sync(struct transport *transport)
{
	struct rank_clock *members = calloc((size_t)transport->size, sizeof *members);
	bool all_ready = ranks_reduce(transport, members != NULL, REDUCE_MIN);
	size_t leaders = members && all_ready ? find_leaders(transport, members) : 0, self = 0;
	while (self < leaders && members[self].rank != (uint64_t)transport->rank)
		self++;

	/* A binomial tree: at each step, every leader that knows rank 0's time tells one other. */
	uint64_t offset = 0;
	for (size_t step = 1; self < leaders && step < leaders; step *= 2) {
		if (self < step && self + step < leaders)
			serve(transport, (int)members[self + step].rank, offset);
		else if (self >= step && self < 2 * step)
			offset = ask(transport, (int)members[self - step].rank);
	}
	if (self < leaders && leaders > 1)
		record(offset);
	free(members);
}
