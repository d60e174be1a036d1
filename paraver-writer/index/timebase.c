#include "paraver-writer/index/timebase.h"

#include <string.h>

enum {
	MOST_PAIRS = 1 << 18,
	RELAXATIONS = 200,
	LEAST_DRIFT_NS = 1000000, /* a message this soon after the sync says little about drift */
	LEAST_LATENCY_NS = 250,   /* no message between nodes is faster */
};

struct clock_pair {
	struct map_key clocks; /* the sender's and the receiver's */
	double earliness;      /* how far the receiver's would have to move */
};

/* Drift is measured in nanoseconds gained over this many nanoseconds. */
static const double drift_span = 1e12;
static const long double rate_one = (long double)(1ULL << CLOCK_RATE_BITS);

uint64_t clock_map_ticks(const struct clock_map *map, uint64_t time)
{
	return (uint64_t)map->origin + (uint64_t)(((((unsigned __int128)time + 1) << CLOCK_RATE_BITS) - 1) / map->rate);
}

static uint64_t ticks_between(const struct spool_instant *pair)
{
	return pair[0].ticks && pair[1].ticks > pair[0].ticks && pair[1].ns > pair[0].ns ? pair[1].ticks - pair[0].ticks
	                                                                                 : 0;
}

/* Of the tasks that share a clock, keeps the readings that lie furthest apart. */
static void pool_readings(struct clock_readings *pool, const struct clock_readings *task)
{
	if (!pool->own[0].ticks || ticks_between(task->own) > ticks_between(pool->own))
		memcpy(pool->own, task->own, sizeof pool->own);
	if (!pool->syncs[0].ticks || ticks_between(task->syncs) > ticks_between(pool->syncs))
		memcpy(pool->syncs, task->syncs, sizeof pool->syncs);
}

static long double rate_of(const struct clock_readings *pool)
{
	const struct spool_instant *pair = ticks_between(pool->syncs) ? pool->syncs : pool->own;
	long double rate = ticks_between(pair) ? (long double)(pair[1].ns - pair[0].ns) / ticks_between(pair) : 1;
	return rate > 1e-3L && rate < 1e4L ? rate : 1;
}

static struct spool_instant anchor_of(const struct clock_readings *pool)
{
	return pool->syncs[0].ticks ? pool->syncs[0] : pool->own[0];
}

static int64_t clamp(long double value)
{
	return value < -0x1p60L ? -(1LL << 60) : value > 0x1p60L ? 1LL << 60 : (int64_t)value;
}

/* A long double rounds differently on x86-64 and on AArch64, and all workers must give an event the same time. */
static void adopt_maps_of_first_worker(struct timebase *timebase)
{
	size_t bytes = timebase->clock_count * sizeof *timebase->clocks;
	if (timebase->worker->rank != 0)
		memset(timebase->clocks, 0, bytes);
	worker_reduce(timebase->worker, (uint64_t *)timebase->clocks, bytes / sizeof(uint64_t), REDUCE_SUM);
}

/* Time 0 is the earliest start of a process. */
static void fit_maps(struct timebase *timebase, const struct clock_readings *pools,
                     const struct clock_readings *readings, uint32_t tasks)
{
	long double zero = 0x1p64L;
	for (uint32_t task = 0; task < tasks; task++) {
		const struct clock_readings *pool = &pools[timebase->clock_of_task[task]];
		struct spool_instant anchor = anchor_of(pool);
		long double start =
			anchor.ns + ((long double)readings[task].first_ticks - anchor.ticks) * rate_of(pool);
		zero = readings[task].clock && start < zero ? start : zero;
	}

	timebase->clocks[0] = (struct clock_map){0, 1ULL << CLOCK_RATE_BITS};
	for (uint32_t clock = 1; clock < timebase->clock_count; clock++) {
		const struct clock_readings *pool = &pools[clock];
		struct spool_instant anchor = anchor_of(pool);
		struct clock_map *map = &timebase->clocks[clock];
		map->rate = (uint64_t)(rate_of(pool) * rate_one);
		map->origin = (int64_t)(anchor.ticks - (uint64_t)clamp((anchor.ns - zero) / rate_of(pool)));
	}
	adopt_maps_of_first_worker(timebase);

	bool all_started = true, all_ended = true;
	uint64_t synced_at = 1;
	for (uint32_t clock = 1; clock < timebase->clock_count; clock++) {
		uint64_t time = clock_map_time(&timebase->clocks[clock], anchor_of(&pools[clock]).ticks);
		all_started &= pools[clock].syncs[0].ticks != 0;
		all_ended &= pools[clock].syncs[1].ticks != 0;
		synced_at = time > synced_at ? time : synced_at;
	}
	timebase->synced_at = all_started && !all_ended ? synced_at : 0;
}

void timebase_build(struct timebase *timebase, struct worker *worker, struct clock_readings *readings, uint32_t tasks)
{
	uint64_t *words = (uint64_t *)readings;
	size_t word_count = tasks * (sizeof *readings / sizeof *words);
	for (size_t i = 0; i < word_count; i++)
		words[i] &= INT64_MAX;
	worker_reduce(worker, words, word_count, REDUCE_MAX);

	/* Clock 0 is for the tasks without events. */
	struct dictionary identities = {0};
	dictionary_add(worker, &identities, &(uint64_t){0}, sizeof(uint64_t));
	*timebase = (struct timebase){.worker = worker,
	                              .clock_of_task = worker_allocate(worker, tasks, sizeof(uint32_t)),
	                              .pairs = MAP_WITH(&worker->allocator, struct clock_pair, MOST_PAIRS)};
	for (uint32_t task = 0; task < tasks; task++)
		timebase->clock_of_task[task] =
			dictionary_add(worker, &identities, &readings[task].clock, sizeof(uint64_t));
	timebase->clock_count = (uint32_t)identities.places.count;
	timebase->several = timebase->clock_count > 2;
	timebase->clocks = worker_allocate(worker, timebase->clock_count, sizeof *timebase->clocks);

	struct clock_readings *pools = worker_allocate(worker, timebase->clock_count, sizeof *pools);
	for (uint32_t task = 0; task < tasks; task++)
		pool_readings(&pools[timebase->clock_of_task[task]], &readings[task]);
	fit_maps(timebase, pools, readings, tasks);
	worker_free(pools);
}

/* Each clock has one unknown: its drift if the clocks were compared only at the start, and otherwise its offset. */
void timebase_add_message(struct timebase *timebase, uint32_t sender, uint64_t sent, uint32_t receiver,
                          uint64_t received)
{
	uint32_t from = timebase->clock_of_task[sender], to = timebase->clock_of_task[receiver];
	double earliness = (double)(int64_t)(sent - received) + LEAST_LATENCY_NS;
	if (from == to || (timebase->synced_at && received < timebase->synced_at + LEAST_DRIFT_NS))
		return;
	if (timebase->synced_at)
		earliness *= drift_span / (double)(received - timebase->synced_at);

	size_t known = timebase->pairs.count;
	struct clock_pair *pair = map_get(&timebase->pairs, from, to);
	if (pair && (timebase->pairs.count > known || earliness > pair->earliness))
		pair->earliness = earliness;
}

/* Where a message arrives before it was sent, moves each of its two clocks by half the error. Returns whether there was
 * such a message. */
static bool relax(struct timebase *timebase, double *moves, uint64_t *pushes)
{
	uint64_t *later = pushes, *earlier = pushes + timebase->clock_count;
	memset(pushes, 0, 2 * timebase->clock_count * sizeof *pushes);
	MAP_EACH (struct clock_pair, pair, &timebase->pairs) {
		uint64_t from = pair->clocks.major, to = pair->clocks.minor;
		int64_t excess = clamp(pair->earliness + moves[from] - moves[to]);
		if (excess > (int64_t)later[to])
			later[to] = (uint64_t)excess;
		if (excess > (int64_t)earlier[from])
			earlier[from] = (uint64_t)excess;
	}
	worker_reduce(timebase->worker, pushes, 2 * timebase->clock_count, REDUCE_MAX);

	bool any = false;
	for (uint32_t clock = 1; clock < timebase->clock_count; clock++) {
		moves[clock] += ((double)later[clock] - (double)earlier[clock]) / 2;
		any |= later[clock] > 0;
	}
	return any;
}

static void move_clock(const struct timebase *timebase, struct clock_map *map, double move)
{
	if (!timebase->synced_at) {
		map->origin = (int64_t)((uint64_t)map->origin - (uint64_t)clamp(move * rate_one / map->rate));
	} else if (move < drift_span) {
		uint64_t pivot = clock_map_ticks(map, timebase->synced_at);
		map->rate += (uint64_t)(map->rate * (long double)move / drift_span);
		map->origin = (int64_t)(pivot - (uint64_t)clamp(timebase->synced_at * rate_one / map->rate));
	}
}

void timebase_refine(struct timebase *timebase)
{
	double *moves = worker_allocate(timebase->worker, timebase->clock_count, sizeof *moves);
	uint64_t *pushes = worker_allocate(timebase->worker, 2 * timebase->clock_count, sizeof *pushes);
	for (int i = 0; i < RELAXATIONS && relax(timebase, moves, pushes); i++)
		continue;

	double least = moves[1];
	for (uint32_t clock = 1; clock < timebase->clock_count; clock++)
		least = moves[clock] < least ? moves[clock] : least;
	for (uint32_t clock = 1; clock < timebase->clock_count; clock++)
		move_clock(timebase, &timebase->clocks[clock], moves[clock] - least);
	adopt_maps_of_first_worker(timebase);
}
