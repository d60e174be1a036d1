#include "base/map.h"

/* With this many slots for each item, a search seldom looks at more than one. */
enum { SLOTS_PER_ITEM = 4, FIRST_CAPACITY = 4 };

static void place(struct map *map, size_t index)
{
	const struct map_key *key = map_at(map, index);
	size_t slot = hash_pair(key->major, key->minor);
	while (map->slots[slot & map->mask])
		slot++;
	map->slots[slot & map->mask] = (uint32_t)index + 1;
}

bool map_reserve(struct map *map, size_t count)
{
	size_t capacity = map->slots ? (map->mask + 1) / SLOTS_PER_ITEM : FIRST_CAPACITY;
	if (map->slots && count <= capacity)
		return true;
	while (capacity < count && capacity < map->limit)
		capacity *= 2;
	uint32_t *slots = allocator_resize(map->allocator, NULL, SLOTS_PER_ITEM * capacity * sizeof *slots);
	void *items = slots ? allocator_resize(map->allocator, map->items, capacity * map->item_size) : NULL;
	if (!items) {
		allocator_free(map->allocator, slots);
		return false;
	}
	allocator_free(map->allocator, map->slots);
	map->items = items;
	map->slots = memset(slots, 0, SLOTS_PER_ITEM * capacity * sizeof *slots);
	map->mask = SLOTS_PER_ITEM * capacity - 1;
	for (size_t i = 0; i < map->count; i++)
		place(map, i);
	return true;
}

void *map_add(struct map *map, uint64_t major, uint64_t minor)
{
	if (map->count == map->limit || !map_reserve(map, map->count + 1))
		return NULL;
	struct map_key *key = memset(map_at(map, map->count), 0, map->item_size);
	*key = (struct map_key){major, minor};
	place(map, map->count++);
	return key;
}

static size_t slot_of(const struct map *map, const struct map_key *key)
{
	size_t slot = hash_pair(key->major, key->minor);
	while (map_at(map, map->slots[slot & map->mask] - 1) != key)
		slot++;
	return slot & map->mask;
}

void map_remove(struct map *map, uint64_t major, uint64_t minor)
{
	struct map_key *key = map_find(map, major, minor);
	if (!key)
		return;
	const struct map_key *last = map_at(map, --map->count);
	size_t slot = slot_of(map, key);
	map->slots[slot_of(map, last)] = map->slots[slot];
	memmove(key, last, map->item_size);
	map->slots[slot] = 0;
	/* A search stops at an empty slot, so the items that follow the new gap are placed again. */
	for (uint32_t moved; (moved = map->slots[++slot & map->mask]); place(map, moved - 1))
		map->slots[slot & map->mask] = 0;
}

bool map_unshare(struct map *map)
{
	if (!map->slots)
		return true;
	map->items = allocator_copy(map->allocator, map->items, (map->mask + 1) / SLOTS_PER_ITEM * map->item_size);
	map->slots = allocator_copy(map->allocator, map->slots, (map->mask + 1) * sizeof *map->slots);
	return map->items && map->slots;
}

void map_remove_all(struct map *map)
{
	if (map->slots)
		memset(map->slots, 0, (map->mask + 1) * sizeof *map->slots);
	map->count = 0;
}

void map_clear(struct map *map)
{
	allocator_free(map->allocator, map->items);
	allocator_free(map->allocator, map->slots);
	*map = (struct map){.item_size = map->item_size, .limit = map->limit, .allocator = map->allocator};
}
