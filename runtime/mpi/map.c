#include "runtime/mpi/map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64 };

static size_t home_of(const struct map *map, uint64_t key)
{
	return (size_t)(key * 0x9e3779b97f4a7c15 >> 32) & (map->capacity - 1);
}

/* The key's entry, or the free one that it would get. */
static struct map_entry *entry_of(const struct map *map, uint64_t key)
{
	size_t at = home_of(map, key);
	while (map->entries[at].value && map->entries[at].key != key)
		at = (at + 1) & (map->capacity - 1);
	return &map->entries[at];
}

static bool grow(struct map *map)
{
	struct map grown = {.capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY, .count = map->count};
	grown.entries = calloc(grown.capacity, sizeof *grown.entries);
	if (!grown.entries)
		return false;
	for (size_t i = 0; i < map->capacity; i++)
		if (map->entries[i].value)
			*entry_of(&grown, map->entries[i].key) = map->entries[i];
	free(map->entries);
	*map = grown;
	return true;
}

uintptr_t map_get(const struct map *map, uint64_t key)
{
	return map->count ? entry_of(map, key)->value : 0;
}

bool map_swap(struct map *map, uint64_t key, uintptr_t *value)
{
	if (2 * map->count >= map->capacity && !grow(map))
		return false;
	struct map_entry *entry = entry_of(map, key);
	uintptr_t old = entry->value;
	*entry = (struct map_entry){key, *value};
	map->count += !old;
	*value = old;
	return true;
}

uintptr_t map_take(struct map *map, uint64_t key)
{
	if (!map->count)
		return 0;
	size_t mask = map->capacity - 1, hole = (size_t)(entry_of(map, key) - map->entries);
	uintptr_t value = map->entries[hole].value;
	if (!value)
		return 0;
	/* Entries that were pushed past the hole move back, so that no search ends early. */
	for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask)
		if (((at - home_of(map, map->entries[at].key)) & mask) >= ((at - hole) & mask)) {
			map->entries[hole] = map->entries[at];
			hole = at;
		}
	map->entries[hole].value = 0;
	map->count--;
	return value;
}
