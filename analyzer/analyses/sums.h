/* sums.h: a count and an amount for each of many pairs, such as a row and a value, or a sender and a receiver. */
#ifndef ANALYZER_ANALYSES_SUMS_H
#define ANALYZER_ANALYSES_SUMS_H

#include <glib.h>
#include <stdbool.h>

#include "base/map.h"

enum { SUMS_LIMIT = 1 << 20 };

struct sum {
	struct map_key key;
	uint64_t count, amount;
};

struct sums {
	struct map map;
	bool overflowed; /* there were more than SUMS_LIMIT pairs, and the later ones are missing */
};

#define SUMS_EMPTY ((struct sums){.map = MAP_OF(struct sum, SUMS_LIMIT)})

static inline void sums_add(struct sums *sums, uint64_t major, uint64_t minor, uint64_t count, uint64_t amount)
{
	struct sum *sum = map_get(&sums->map, major, minor);
	if (G_LIKELY(sum)) {
		sum->count += count;
		sum->amount += amount;
	} else {
		sums->overflowed = true;
	}
}

/* Orders the items by their keys, taking the minor ones as signed. None can be added or found afterwards. */
void sums_sort(struct sums *sums);

void sums_clear(struct sums *sums);

#endif
