#include "base/map.h"

#include <string.h>

#include "base/memory.h"

/* With this many slots for each item, a search seldom looks at more than one. */
enum { SLOTS_PER_ITEM = 4, FIRST_CAPACITY = 4 };

static void place(struct map *map, size_t index)
{
	const struct map_key *key = map_at(map, index);
	size_t slot = map_hash(key->major, key->minor);
	while (map->slots[slot & map->mask])
		slot++;
	map->slots[slot & map->mask] = (uint32_t)index + 1;
}

static bool grow(struct map *map)
{
	size_t capacity = map->count ? 2 * map->count : FIRST_CAPACITY;
	uint32_t *slots = profile_memory_resize(NULL, SLOTS_PER_ITEM * capacity * sizeof *slots);
	void *items = slots ? profile_memory_resize(map->items, capacity * map->item_size) : NULL;
	if (!items) {
		profile_memory_resize(slots, 0);
		return false;
	}
	profile_memory_resize(map->slots, 0);
	map->items = items;
	map->slots = memset(slots, 0, SLOTS_PER_ITEM * capacity * sizeof *slots);
	map->mask = SLOTS_PER_ITEM * capacity - 1;
	for (size_t i = 0; i < map->count; i++)
		place(map, i);
	return true;
}

void *map_add(struct map *map, uint64_t major, uint64_t minor)
{
	bool has_room = map->slots && SLOTS_PER_ITEM * map->count <= map->mask;
	if (map->count == map->limit || (!has_room && !grow(map)))
		return NULL;
	struct map_key *key = memset(map_at(map, map->count), 0, map->item_size);
	*key = (struct map_key){major, minor};
	place(map, map->count++);
	return key;
}

bool map_unshare(struct map *map)
{
	if (!map->slots)
		return true;
	map->items = profile_memory_copy(map->items, (map->mask + 1) / SLOTS_PER_ITEM * map->item_size);
	map->slots = profile_memory_copy(map->slots, (map->mask + 1) * sizeof *map->slots);
	return map->items && map->slots;
}

void map_clear(struct map *map)
{
	profile_memory_resize(map->items, 0);
	profile_memory_resize(map->slots, 0);
	*map = (struct map){.item_size = map->item_size, .limit = map->limit};
}
