/* pair_totals.h: a count and an amount for each of many pairs, such as a row and a value, or a sender and a receiver. */
#ifndef ANALYZER_ANALYSES_PAIR_TOTALS_H
#define ANALYZER_ANALYSES_PAIR_TOTALS_H

#include <glib.h>
#include <stdbool.h>

#include "base/map.h"

enum { PAIR_TOTALS_LIMIT = 1 << 20 };

struct pair_total {
	struct map_key key;
	uint64_t count, amount;
};

struct pair_totals {
	struct map map;
	bool overflowed; /* there were more than PAIR_TOTALS_LIMIT pairs, and the later ones are missing */
};

#define PAIR_TOTALS_EMPTY ((struct pair_totals){.map = MAP_OF(struct pair_total, PAIR_TOTALS_LIMIT)})

static inline void pair_totals_add(struct pair_totals *sums, uint64_t major, uint64_t minor, uint64_t count,
                                   uint64_t amount)
{
	struct pair_total *sum = map_get(&sums->map, major, minor);
	if (G_LIKELY(sum)) {
		sum->count += count;
		sum->amount += amount;
	} else {
		sums->overflowed = true;
	}
}

/* Orders the items by their keys, taking the minor ones as signed. None can be added or found afterwards. */
void pair_totals_sort(struct pair_totals *sums);

void pair_totals_clear(struct pair_totals *sums);

#endif
