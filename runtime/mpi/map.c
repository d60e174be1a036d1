#include "runtime/mpi/map.h"

#include <stdlib.h>

enum { FIRST_BUCKETS = 64 };

void map_for_each(struct map *map, void (*visit)(struct map_entry *entry, void *context), void *context)
{
	for (size_t i = 0; i <= map->mask; i++)
		for (struct map_entry *entry = map->buckets ? map->buckets[i] : map->only_bucket, *next; entry;
		     entry = next) {
			next = entry->next;
			visit(entry, context);
		}
}

static void move_to(struct map_entry *entry, void *map)
{
	struct map_entry **bucket = map_bucket(map, entry->key);
	entry->next = *bucket;
	*bucket = entry;
}

void map_grow(struct map *map)
{
	size_t buckets = map->buckets ? 4 * (map->mask + 1) : FIRST_BUCKETS;
	struct map grown = {
		.buckets = calloc(buckets, sizeof(struct map_entry *)), .mask = buckets - 1, .count = map->count};
	if (!grown.buckets)
		return;
	map_for_each(map, move_to, &grown);
	free(map->buckets);
	*map = grown;
}
