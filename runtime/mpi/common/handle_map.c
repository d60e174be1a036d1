#include "runtime/mpi/common/handle_map.h"

#include <stdlib.h>

enum { FIRST_BUCKETS = 64 };

void handle_map_for_each(struct handle_map *map, void (*visit)(struct handle_entry *entry, void *context),
                         void *context)
{
	for (size_t i = 0; i <= map->mask; i++)
		for (struct handle_entry *entry = map->buckets ? map->buckets[i] : map->only_bucket, *next; entry;
		     entry = next) {
			next = entry->next;
			visit(entry, context);
		}
}

static void move_to(struct handle_entry *entry, void *map)
{
	struct handle_entry **bucket = handle_map_bucket(map, entry->key);
	entry->next = *bucket;
	*bucket = entry;
}

void handle_map_grow(struct handle_map *map)
{
	size_t buckets = map->buckets ? 4 * (map->mask + 1) : FIRST_BUCKETS;
	struct handle_map grown = {
		.buckets = calloc(buckets, sizeof(struct handle_entry *)), .mask = buckets - 1, .count = map->count};
	if (!grown.buckets)
		return;
	handle_map_for_each(map, move_to, &grown);
	free(map->buckets);
	*map = grown;
}
