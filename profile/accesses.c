#include "profile/accesses.h"

#define BIT(type) (1U << ((type)-TYPE_ADDRESS_SAMPLES))

enum { MAX_SUMS = 1 << 16, ADDRESS_BITS = BIT(TYPE_LOAD_ADDRESS) | BIT(TYPE_STORE_ADDRESS) | BIT(TYPE_FAULT_ADDRESS) };

struct row_accesses accesses_empty(const struct allocator *allocator)
{
	return (struct row_accesses){.sums = MAP_WITH(allocator, struct access_sums, MAX_SUMS)};
}

static int64_t value_of(const struct row_accesses *accesses, uint32_t type)
{
	return accesses->types & BIT(type) ? accesses->values[type - TYPE_ADDRESS_SAMPLES] : 0;
}

/* A store's latency and level say little, and most CPUs give none. */
static void count(const struct row_accesses *sample, struct access_figures *figures)
{
	int64_t faults = value_of(sample, TYPE_FAULTS_IN_SAMPLE), cycles = value_of(sample, TYPE_ACCESS_CYCLES),
		level = value_of(sample, TYPE_MEMORY_LEVEL);
	bool missed_l3 = level == LEVEL_L3 && value_of(sample, TYPE_MEMORY_LEVEL_OUTCOME) == LOOKUP_MISS;
	if (sample->types & BIT(TYPE_FAULT_ADDRESS)) {
		figures->faults += faults > 0 ? (uint64_t)faults : 1;
	} else if (sample->types & BIT(TYPE_STORE_ADDRESS)) {
		figures->stores++;
	} else {
		figures->loads++;
		figures->load_cycles += cycles > 0 ? (uint64_t)cycles : 0;
		figures->memory_loads += level >= LEVEL_MEMORY || missed_l3;
		figures->remote_loads += level >= LEVEL_REMOTE_CACHE && level != LEVEL_MEMORY;
	}
}

void accesses_end(struct row_accesses *accesses)
{
	if (accesses->types & ADDRESS_BITS) {
		int64_t object = value_of(accesses, TYPE_MEMORY_OBJECT),
			caller = value_of(accesses, TYPE_MEMORY_OBJECT_CALLER),
			code = value_of(accesses, TYPE_ACCESSING_CODE);
		struct access_sums *sums = map_get(
			&accesses->sums, hash_word(hash_word(0, (uint64_t)object), (uint64_t)caller), (uint64_t)code);
		if (sums) {
			*sums = (struct access_sums){sums->key, object, caller, code, sums->figures};
			count(accesses, &sums->figures);
		}
		accesses->were_lost |= !sums;
	}
	accesses->types = 0;
}

void accesses_take(struct row_accesses *accesses, uint64_t time, uint32_t type, int64_t value)
{
	if (time != accesses->time || accesses->types & (BIT(type) & ADDRESS_BITS ? ADDRESS_BITS : BIT(type)))
		accesses_end(accesses);
	accesses->time = time;
	accesses->types |= BIT(type);
	accesses->values[type - TYPE_ADDRESS_SAMPLES] = value;
}
