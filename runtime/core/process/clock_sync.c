#include "runtime/core/process/clock_sync.h"

#include <stdlib.h>

#include "runtime/core/files/spool.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/hold.h"

enum { ROUND_TRIPS = 16 };

struct member {
	uint64_t clock, rank;
};

static int by_clock(const void *left, const void *right)
{
	const struct member *a = left, *b = right;
	return a->clock != b->clock ? (a->clock > b->clock) - (a->clock < b->clock)
	                            : (a->rank > b->rank) - (a->rank < b->rank);
}

static int by_rank(const void *left, const void *right)
{
	const struct member *a = left, *b = right;
	return (a->rank > b->rank) - (a->rank < b->rank);
}

/* Leaves, in order, the lowest rank of each clock among those that record. Returns their number. */
static size_t find_leaders(struct transport *transport, struct member *members)
{
	size_t ranks = (size_t)transport->size, leaders = 0;
	members[transport->rank] =
		(struct member){spool_path() ? this_process.id.clock >> 1 | 1 : 0, (uint64_t)transport->rank};
	transport->reduce(transport, (uint64_t *)members, 2 * ranks, REDUCE_MAX);
	qsort(members, ranks, sizeof *members, by_clock);
	for (size_t i = 0; i < ranks; i++)
		if (members[i].clock != (leaders ? members[leaders - 1].clock : 0))
			members[leaders++] = members[i];
	qsort(members, leaders, sizeof *members, by_rank);
	return leaders;
}

static void pass(struct transport *transport, int peer, uint64_t *word, bool send)
{
	struct parcel parcel = {peer, word, sizeof *word};
	transport->exchange(transport, &parcel, send, &parcel, !send);
}

static void serve(struct transport *transport, int peer, uint64_t offset)
{
	for (int trip = 0; trip < ROUND_TRIPS; trip++) {
		uint64_t now = 0;
		pass(transport, peer, &now, false);
		now = clock_instant().ns + offset;
		pass(transport, peer, &now, true);
	}
}

/* Returns what to add to this clock's real time. The quickest round trip leaves the least doubt. */
static uint64_t ask(struct transport *transport, int peer)
{
	uint64_t quickest = UINT64_MAX, offset = 0;
	for (int trip = 0; trip < ROUND_TRIPS; trip++) {
		uint64_t asked = clock_instant().ns, theirs = 0;
		pass(transport, peer, &theirs, true);
		pass(transport, peer, &theirs, false);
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
	struct member *members = calloc((size_t)transport->size, sizeof *members);
	uint64_t all_ready = members != NULL;
	transport->reduce(transport, &all_ready, 1, REDUCE_MIN);
	size_t leaders = members && all_ready ? find_leaders(transport, members) : 0, self = 0;
	while (self < leaders && members[self].rank != (uint64_t)transport->rank)
		self++;

	/* A binomial tree: at each step, those that know the time tell as many others. */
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
