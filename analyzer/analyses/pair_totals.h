/* pair_totals.h: a count and an amount for each of many pairs, such as a row and a value, or a sender and a receiver. */
#ifndef ANALYZER_ANALYSES_PAIR_TOTALS_H
#define ANALYZER_ANALYSES_PAIR_TOTALS_H

#include <glib.h>

#include "base/map.h"

enum { PAIR_TOTALS_LIMIT = 1 << 20 };

struct pair_total {
	struct map_key key;
	uint64_t count, amount;
};

/* A map of these. It has room for one pair more than the limit, so that its count shows when pairs are missing. */
#define PAIR_TOTALS_EMPTY MAP_OF(struct pair_total, PAIR_TOTALS_LIMIT + 1)

static inline void pair_totals_add(struct map *totals, uint64_t major, uint64_t minor, uint64_t count, uint64_t amount)
{
	struct pair_total *sum = map_get(totals, major, minor);
	if (G_LIKELY(sum)) {
		sum->count += count;
		sum->amount += amount;
	}
}

/* Orders the items by their keys, taking the minor ones as signed. None can be added or found afterwards. */
void pair_totals_sort(struct map *totals);

#endif
