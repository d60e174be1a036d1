/* handle_map.h: a hash table by MPI handle. Items begin with a handle_entry and never move, and adding one cannot fail,
 * which base's map does not offer. All zeros is an empty table. */
#ifndef RUNTIME_MPI_COMMON_HANDLE_MAP_H
#define RUNTIME_MPI_COMMON_HANDLE_MAP_H

#include <stddef.h>
#include <stdint.h>

struct handle_entry {
	uint64_t key;
	struct handle_entry *next;
};

struct handle_map {
	struct handle_entry **buckets; /* NULL: the only bucket is `only_bucket` */
	struct handle_entry *only_bucket;
	size_t mask, count;
};

/* Handles are pointers in some libraries and integers in others. */
#define HANDLE_KEY(handle) ((uint64_t)(uintptr_t)(handle))

/* Short of memory, the map stays as it is and only gets slower. */
void handle_map_grow(struct handle_map *map);

/* Handles that are made one after another get buckets near each other, which keeps a large map in the cache. */
static inline struct handle_entry **handle_map_bucket(struct handle_map *map, uint64_t key)
{
	return map->buckets ? &map->buckets[((key >> 8) + (key & 0xff) * 0x9e3779b1) & map->mask] : &map->only_bucket;
}

static inline struct handle_entry **handle_map_link(struct handle_map *map, uint64_t key)
{
	struct handle_entry **link = handle_map_bucket(map, key);
	while (*link && (*link)->key != key)
		link = &(*link)->next;
	return link;
}

/* These three return the item that had the key, or NULL. */

static inline void *handle_map_get(struct handle_map *map, uint64_t key)
{
	return *handle_map_link(map, key);
}

static inline void *handle_map_take(struct handle_map *map, uint64_t key)
{
	struct handle_entry **link = handle_map_link(map, key), *entry = *link;
	if (entry) {
		*link = entry->next;
		map->count--;
	}
	return entry;
}

static inline void *handle_map_put(struct handle_map *map, uint64_t key, struct handle_entry *entry)
{
	struct handle_entry **link = handle_map_link(map, key), *replaced = *link;
	entry->key = key;
	entry->next = replaced ? replaced->next : NULL;
	*link = entry;
	if (!replaced && ++map->count > map->mask)
		handle_map_grow(map);
	return replaced;
}

/* The body may change the entry's `next`. */
#define HANDLE_MAP_EACH(entry, map)                                                                                    \
	for (size_t bucket = 0; bucket <= (map)->mask; bucket++)                                                       \
		for (struct handle_entry *entry = (map)->buckets ? (map)->buckets[bucket] : (map)->only_bucket, *next; \
		     entry && (next = entry->next, 1); entry = next)

#endif
