/* map.h: a hash table from 64-bit keys, such as MPI's handles, to words that are not 0. A zeroed one is empty. */
#ifndef RUNTIME_MPI_MAP_H
#define RUNTIME_MPI_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_entry {
	uint64_t key;
	uintptr_t value; /* 0: the entry is free */
};

struct map {
	struct map_entry *entries;
	size_t capacity, count;
};

/* Handles are pointers in some libraries and integers in others. */
#define MAP_KEY(handle) ((uint64_t)(uintptr_t)(handle))

/* These return the value that the key had, or 0. */
uintptr_t map_get(const struct map *map, uint64_t key);
uintptr_t map_take(struct map *map, uint64_t key);

/* Exchanges `*value` with the key's. False, with nothing changed, if memory has run out. */
bool map_swap(struct map *map, uint64_t key, uintptr_t *value);

/* Folds a word into a hash; every bit of the result depends on every bit of both. */
static inline uint64_t hash_add(uint64_t hash, uint64_t word)
{
	hash = (hash + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
	hash = ((hash ^ hash >> 31) + word) * 0xbf58476d1ce4e5b9;
	hash = (hash ^ hash >> 32) * 0x94d049bb133111eb;
	return hash ^ hash >> 29;
}

#endif
