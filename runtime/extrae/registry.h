/* registry.h: numbers by key, which any thread may set and read without a lock. Keys are never removed. */
#ifndef RUNTIME_EXTRAE_REGISTRY_H
#define RUNTIME_EXTRAE_REGISTRY_H

#include <stdatomic.h>
#include <stdbool.h>

#include "base/hash.h"

struct registry_slot {
	_Atomic uint64_t key, value;
};

/* A hash table that is at most half full. */
struct registry {
	struct registry_slot *slots;
	size_t most; /* a power of 2 */
	_Atomic size_t count;
};

#define REGISTRY_OF_AT_MOST(keys)                                                       \
	{                                                                               \
		.slots = (struct registry_slot[2 * (keys)]){{.key = 0}}, .most = (keys) \
	}

/* The key's slot, or the empty one where it belongs. */
static inline struct registry_slot *registry_slot(const struct registry *registry, uint64_t key)
{
	for (uint64_t hash = hash_word(0, key);; hash++) {
		struct registry_slot *slot = &registry->slots[hash & (2 * registry->most - 1)];
		uint64_t found = slot->key;
		if (!found || found == key)
			return slot;
	}
}

/* 0 if it was not set. */
static inline uint64_t registry_get(const struct registry *registry, uint64_t key)
{
	const struct registry_slot *slot = registry_slot(registry, key);
	return slot->key == key ? slot->value : 0;
}

/* False if the registry is full, or the key is 0. */
static inline bool registry_set(struct registry *registry, uint64_t key, uint64_t value)
{
	struct registry_slot *slot;
	while ((slot = registry_slot(registry, key))->key != key) {
		if (registry->count >= registry->most)
			return false;
		registry->count += atomic_compare_exchange_strong(&slot->key, &(uint64_t){0}, key);
	}
	if (key)
		slot->value = value;
	return key;
}

#endif
