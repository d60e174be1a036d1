#include "runtime/mpi/common/handle_map.h"

#include <stdlib.h>

enum { FIRST_BUCKETS = 64 };

void handle_map_grow(struct handle_map *map)
{
	size_t buckets = map->buckets ? 4 * (map->mask + 1) : FIRST_BUCKETS;
	struct handle_map grown = {
		.buckets = calloc(buckets, sizeof(struct handle_entry *)), .mask = buckets - 1, .count = map->count};
	if (!grown.buckets)
		return;
	HANDLE_MAP_EACH (entry, map) {
		struct handle_entry **link = handle_map_bucket(&grown, entry->key);
		entry->next = *link;
		*link = entry;
	}
	free(map->buckets);
	*map = grown;
}
