/* map.h: items found by a pair of numbers, and kept in the order in which they were added. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stdbool.h>

#include "base/allocator.h"
#include "base/hash.h"

/* The first member of every item. */
struct map_key {
	uint64_t major, minor;
};

struct map {
	void *items;
	size_t item_size, limit, count;
	uint32_t *slots; /* an item's index + 1, or 0 */
	size_t mask;
	const struct allocator *allocator;
};

/* An empty map of at most `most` items. */
#define MAP_WITH(its_allocator, type, most) \
	((struct map){.item_size = sizeof(type), .limit = (most), .allocator = (its_allocator)})
#define MAP_OF(type, most) MAP_WITH(NULL, type, most)

#define MAP_EACH(type, item, map) \
	for (type *item = (map)->items; item && item < (type *)(map)->items + (map)->count; item++)

/* Adds an item of zeros, whose key must be new. NULL if the map is full or there is no memory. Items may move. */
void *map_add(struct map *map, uint64_t major, uint64_t minor);

/* Makes room for that many items in all, which saves moving them while they are added. False if there is no memory. */
bool map_reserve(struct map *map, size_t count);

/* Removes the item, if there is one. The last item moves into its place. */
void map_remove(struct map *map, uint64_t major, uint64_t minor);

/* Call on a copy of a struct map, to give the copy its own memory. After a failure the copy can only be cleared. */
bool map_unshare(struct map *map);

/* The first keeps the memory. */
void map_remove_all(struct map *map);
void map_clear(struct map *map);

static inline void *map_at(const struct map *map, size_t index)
{
	return (char *)map->items + index * map->item_size;
}

/* This and map_get are always inlined: where GCC 12.2 clones them for a static map, it makes that map read-only. */
static inline __attribute__((always_inline)) void *map_find(const struct map *map, uint64_t major, uint64_t minor)
{
	for (size_t slot = hash_pair(major, minor); map->slots && map->slots[slot & map->mask]; slot++) {
		struct map_key *key = map_at(map, map->slots[slot & map->mask] - 1);
		if (key->major == major && key->minor == minor)
			return key;
	}
	return NULL;
}

/* Finds the item, or adds it. */
static inline __attribute__((always_inline)) void *map_get(struct map *map, uint64_t major, uint64_t minor)
{
	void *item = map_find(map, major, minor);
	return item ? item : map_add(map, major, minor);
}

#endif
