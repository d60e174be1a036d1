#include "analyzer/analyses/pair_totals.h"

#include <stdlib.h>

static int compare_keys(const void *a, const void *b)
{
	const struct map_key *first = a, *second = b;
	if (first->major != second->major)
		return first->major < second->major ? -1 : 1;
	return ((int64_t)first->minor > (int64_t)second->minor) - ((int64_t)first->minor < (int64_t)second->minor);
}

void pair_totals_sort(struct map *totals)
{
	if (totals->count)
		qsort(totals->items, totals->count, sizeof(struct pair_total), compare_keys);
}
