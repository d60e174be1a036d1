#include "analyzer/analyses/graph/extract/samples.h"

enum { MAX_SHARES = 1 << 18, SHORTEST_PART_NS = 500, ANY_LENGTH = 0 };

/* Samples count CPU time. So few for so much time tell nothing of it: the thread mostly slept, or was blocked. */
enum { FEW_SAMPLES = 2, MOST_NS_A_SAMPLE = 50000000, LEAST_SPARSE_BITS = 20 };

/* The key is that of the pool, and the place. In the end the shares are sorted: by pool, and the heaviest first. */
struct pool_share {
	struct map_key key;
	double weight, before; /* `before` is the weight of the pool's heavier shares */
};

/* Throttled functions are pooled at ANY_LENGTH, and their weights are parts of the pool's `time`. */
struct sample_pool {
	struct map_key key;
	const struct pool_share *first, *end;
	double weight, time;
	uint64_t sampled_time; /* of all its stretches; measured only if it may be sparse */
	uint32_t turn;
};

struct samples samples_new(const struct graph *graph, const struct allocator *pool)
{
	return (struct samples){graph, MAP_WITH(pool, struct pool_share, MAX_SHARES),
	                        MAP_WITH(pool, struct sample_pool, SIZE_MAX)};
}

static uint64_t pool_key(uint32_t row, uint32_t place, uint64_t length)
{
	return (uint64_t)row << 32 | place << 8 | (length ? g_bit_storage(MIN(length, OP_MAX_AMOUNT)) : 0);
}

static void add_share(struct samples *samples, uint32_t row, struct place_time work, struct place_sample sample)
{
	struct pool_share *share = map_get(
		&samples->shares, pool_key(row, work.place, sample.is_time ? ANY_LENGTH : work.time), sample.place);
	if (share)
		share->weight += (double)sample.weight;
}

void samples_add(struct samples *samples, uint32_t row, struct pending_samples *pending, struct place_sample sample)
{
	/* Only work outside all regions is yet to get its place. */
	if (sample.is_time && sample.around) {
		add_share(samples, row, (struct place_time){sample.around, 0}, sample);
		return;
	}
	for (size_t i = 0; i < pending->list.count; i++) {
		struct place_sample *known = &pending->list.items[i];
		if (known->around == sample.around && known->place == sample.place) {
			known->weight += sample.weight;
			return;
		}
	}
	*GRAPH_ADD(samples->shares.allocator, pending->list) = sample;
}

void samples_pool(struct samples *samples, uint32_t row, struct pending_samples *pending, struct place_time work)
{
	size_t kept = 0;
	ARRAY_EACH (sample, pending->list) {
		if (sample->around == work.place)
			add_share(samples, row, work, *sample);
		else
			pending->list.items[kept++] = *sample;
	}
	pending->list.count = kept;
}

static int by_pool_and_weight(const void *first, const void *second, G_GNUC_UNUSED void *context)
{
	const struct pool_share *a = first, *b = second;
	return a->key.major != b->key.major ? (a->key.major > b->key.major) - (a->key.major < b->key.major)
	                                    : (a->weight < b->weight) - (a->weight > b->weight);
}

/* A team's throttled functions are pooled for the whole parallel region, whichever barrier follows them. */
static struct sample_pool *throttled_pool(const struct samples *samples, uint32_t row, uint32_t index)
{
	const struct graph_place *place = &samples->graph->places.items[index];
	return map_find(&samples->pools,
	                pool_key(row, place->kind == CODE_BEFORE && place->in_team ? place->parent : index, ANY_LENGTH),
	                0);
}

static void measure_pools(struct samples *samples)
{
	struct op_page page[1];
	uint32_t row = 0;
	for (uint64_t number = 0; ops_read(&samples->graph->ops, number, page); number++)
		for (const uint64_t *op = page->begin; op < page->end; op++) {
			row ^= op_kind(*op) == OP_ROW ? op_subject(*op) : 0;
			if (op_kind(*op) != OP_WORK)
				continue;
			struct sample_pool *pool = throttled_pool(samples, row, op_subject(*op));
			if (pool)
				pool->time += (double)op_amount(*op);
			if (op_amount(*op) >> LEAST_SPARSE_BITS &&
			    (pool = map_find(&samples->pools, pool_key(row, op_subject(*op), op_amount(*op)), 0)))
				pool->sampled_time += op_amount(*op);
		}
}

void samples_finish(struct samples *samples)
{
	g_qsort_with_data(samples->shares.items, (gint)samples->shares.count, sizeof(struct pool_share),
	                  by_pool_and_weight, NULL);
	MAP_EACH (struct pool_share, share, &samples->shares) {
		struct sample_pool *pool = map_get(&samples->pools, share->key.major, 0);
		pool->first = pool->first ? pool->first : share;
		pool->end = share + 1;
		share->before = pool->weight;
		pool->weight += share->weight;
	}
	bool needs_times = false;
	MAP_EACH (const struct sample_pool, pool, &samples->pools) {
		uint8_t length = (uint8_t)pool->key.major;
		needs_times |= length == ANY_LENGTH || (length > LEAST_SPARSE_BITS && pool->weight <= FEW_SAMPLES);
	}
	if (needs_times)
		measure_pools(samples);
}

/* Turn by turn, gives each of the shares from `first` on as often as it weighs, with the golden ratio's even spread. */
static const struct pool_share *take_turn(struct sample_pool *pool, const struct pool_share *first)
{
	double spot = first->before + (pool->weight - first->before) * (pool->turn += 0x9e3779b9) * 0x1p-32;
	for (const struct pool_share *end = pool->end; end - first > 1;) {
		const struct pool_share *middle = first + (end - first) / 2;
		*(middle->before <= spot ? &first : &end) = middle;
	}
	return first;
}

size_t samples_divide(struct samples *samples, uint32_t row, struct place_time work,
                      struct place_time parts[SAMPLES_MOST_PARTS])
{
	struct sample_pool *pool = map_find(&samples->pools, pool_key(row, work.place, work.time), 0);
	if (pool && pool->weight <= FEW_SAMPLES && (double)pool->sampled_time > pool->weight * MOST_NS_A_SAMPLE)
		pool = NULL;
	if (!pool && !(pool = throttled_pool(samples, row, work.place))) {
		*parts = work;
		return 1;
	}
	double scale = (double)work.time / MAX(MAX(pool->weight, pool->time), 1);
	uint64_t left = pool->time > pool->weight ? (uint64_t)(pool->weight * scale) : work.time;
	uint64_t shortest = MAX(work.time / (SAMPLES_MOST_PARTS - 2) + 1, SHORTEST_PART_NS);
	struct place_time *next = parts;
	if (left < work.time)
		*next++ = (struct place_time){work.place, work.time - left};
	for (const struct pool_share *share = pool->first; left; share++, left -= next++->time) {
		uint64_t time = (uint64_t)(share->weight * scale);
		*next = share + 1 < pool->end && time >= shortest
		                ? (struct place_time){(uint32_t)share->key.minor, MIN(time, left)}
		                : (struct place_time){(uint32_t)take_turn(pool, share)->key.minor, left};
	}
	return (size_t)(next - parts);
}
