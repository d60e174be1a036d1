#include "analyzer/analyses/sums.h"

#include <stdlib.h>

static int compare_keys(const void *a, const void *b)
{
	const struct map_key *first = a, *second = b;
	if (first->major != second->major)
		return first->major < second->major ? -1 : 1;
	return ((int64_t)first->minor > (int64_t)second->minor) - ((int64_t)first->minor < (int64_t)second->minor);
}

void sums_sort(struct sums *sums)
{
	if (sums->map.count)
		qsort(sums->map.items, sums->map.count, sizeof(struct sum), compare_keys);
}

void sums_clear(struct sums *sums)
{
	map_clear(&sums->map);
	sums->overflowed = false;
}
