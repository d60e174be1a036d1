#include "runtime/core/process/clock_sync.h"

#include <stdlib.h>

#include "runtime/core/files/spool.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/ranks.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/hold.h"

enum { ROUND_TRIPS = 16 };

/* A leader is the lowest recording rank of a clock. Leaves the leaders in `ranks`, in order, and returns their count. */
static size_t find_leaders(struct transport *transport, uint64_t *ranks)
{
	size_t size = (size_t)transport->size, self = (size_t)transport->rank, first = 0, leaders = 0;
	uint64_t clock = ranks[self] = spool_path() ? this_process.id.clock >> 1 | 1 : 0;
	transport->reduce(transport, ranks, size, REDUCE_MAX);
	while (ranks[first] != clock)
		first++;
	ranks[self] = first == self ? clock : 0;
	transport->reduce(transport, ranks, size, REDUCE_MIN);
	for (size_t rank = 0; rank < size; rank++)
		if (ranks[rank])
			ranks[leaders++] = rank;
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
	HOLD(&core_lock);
	spool_append(&(struct spool_chunk_parts){CHUNK_CLOCK_SYNC, &now, .fixed_bytes = sizeof now});
}

void clock_sync(struct transport *transport)
{
	uint64_t *members = calloc((size_t)transport->size, sizeof *members);
	bool all_ready = ranks_reduce(transport, members != NULL, REDUCE_MIN);
	size_t leaders = members && all_ready ? find_leaders(transport, members) : 0, self = 0;
	while (self < leaders && members[self] != (uint64_t)transport->rank)
		self++;

	/* A binomial tree: at each step, every leader that knows rank 0's time tells one other. */
	uint64_t offset = 0;
	for (size_t step = 1; self < leaders && step < leaders; step *= 2) {
		if (self < step && self + step < leaders)
			serve(transport, (int)members[self + step], offset);
		else if (self >= step && self < 2 * step)
			offset = ask(transport, (int)members[self - step]);
	}
	if (self < leaders && leaders > 1)
		record(offset);
	free(members);
}
