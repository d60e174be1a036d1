#include "spool/burst/gap.h"

#include <string.h>

struct gap_statistic {
	uint32_t type;
	bool is_time;
	uint64_t amount;
};

struct gap_statistics {
	struct gap_statistic items[25];
};
_Static_assert(3 * sizeof(struct gap_statistics) / sizeof(struct gap_statistic) <= GAP_MOST_WORDS,
               "a zero and a value each");

void gap_add_message(struct gap *gap, const struct spool_message *message)
{
	struct gap_traffic *traffic = spool_operation(message->head) == OP_SEND ? &gap->out : &gap->in;
	uint16_t peer = (uint16_t)spool_high(message->head);
	traffic->messages++;
	traffic->bytes += message->bytes;
	traffic->partners += !(traffic->is_partner[peer / 64] >> peer % 64 & 1);
	traffic->is_partner[peer / 64] |= 1ULL << peer % 64;
}

static struct gap_statistics statistics_of(const struct gap *gap)
{
#define OF(activity, what) gap->activities[GAP_##activity].what
#define COLLECTIVES(what) (OF(COLLECTIVE, what) + OF(WORLD, what))
	return (struct gap_statistics){{
		{TYPE_GAP_P2P_CALLS, false, OF(P2P, count)},
		{TYPE_GAP_P2P_SENT, false, gap->out.bytes},
		{TYPE_GAP_P2P_RECEIVED, false, gap->in.bytes},
		{TYPE_GAP_COLLECTIVE_CALLS, false, COLLECTIVES(count)},
		{TYPE_GAP_COLLECTIVE_SENT, false, COLLECTIVES(sent)},
		{TYPE_GAP_COLLECTIVE_RECEIVED, false, COLLECTIVES(received)},
		{TYPE_GAP_WORLD_CALLS, false, OF(WORLD, count)},
		{TYPE_GAP_WORLD_SENT, false, OF(WORLD, sent)},
		{TYPE_GAP_WORLD_RECEIVED, false, OF(WORLD, received)},
		{TYPE_GAP_MPI_TIME, true, OF(P2P, ticks) + COLLECTIVES(ticks) + OF(OTHER_MPI, ticks)},
		{TYPE_GAP_RECEIVES, false, gap->in.messages},
		{TYPE_GAP_SENDS, false, gap->out.messages},
		{TYPE_GAP_SOURCES, false, gap->in.partners},
		{TYPE_GAP_DESTINATIONS, false, gap->out.partners},
		{TYPE_GAP_OTHER_TIME, true, OF(OTHER_MPI, ticks)},
		{TYPE_GAP_P2P_TIME, true, OF(P2P, ticks)},
		{TYPE_GAP_COLLECTIVE_TIME, true, COLLECTIVES(ticks)},
		{TYPE_GAP_WORLD_TIME, true, OF(WORLD, ticks)},
		{TYPE_GAP_OTHER_CALLS, false, OF(OTHER_MPI, count)},
		{TYPE_GAP_USEFUL_TIME, true, OF(USEFUL, ticks)},
		{TYPE_GAP_SYNC_TIME, true, OF(SYNC, ticks)},
		{TYPE_GAP_OVERHEAD_TIME, true, OF(OVERHEAD, ticks)},
		{TYPE_GAP_USEFUL_COUNT, false, OF(USEFUL, count)},
		{TYPE_GAP_SYNC_COUNT, false, OF(SYNC, count)},
		{TYPE_GAP_OVERHEAD_COUNT, false, OF(OVERHEAD, count)},
	}};
#undef COLLECTIVES
#undef OF
}

uint64_t *gap_put_start(const struct gap *gap, uint64_t *out)
{
	struct gap_statistics all = statistics_of(gap);
	for (size_t i = 0; i < sizeof all.items / sizeof *all.items; i++)
		if (all.items[i].amount && all.items[i].type != TYPE_GAP_MPI_TIME)
			out = spool_put_value(out, all.items[i].type, 0);
	return out;
}

static void clear(struct gap_traffic *traffic)
{
	if (traffic->messages)
		memset(traffic, 0, sizeof *traffic);
}

/* Values are always wide, so that the positions of words do not depend on the estimate of the clock's rate. */
uint64_t *gap_put_end(struct gap *gap, double ticks_per_ns, uint64_t *out)
{
	struct gap_statistics all = statistics_of(gap);
	for (const struct gap_statistic *it = all.items; it < all.items + sizeof all.items / sizeof *it; it++)
		if (it->amount || (it->type == TYPE_GAP_MPI_TIME && gap->has_mpi))
			out = spool_put_wide(out, it->type,
			                     it->is_time ? (uint64_t)((double)it->amount / ticks_per_ns) : it->amount);
	memset(gap->activities, 0, sizeof gap->activities);
	clear(&gap->out);
	clear(&gap->in);
	return out;
}
