/* id_cache.h: a lock-free cache from a 64-bit key to the ID of a definition. The caller owns an array of entries, and
 * picks one by hashing. An entry is one word, which threads may overwrite at any time: bits 24-63 of the key, and the ID. */
#ifndef RUNTIME_CORE_RECORD_ID_CACHE_H
#define RUNTIME_CORE_RECORD_ID_CACHE_H

#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/core/api.h"
#include "spool/format.h"

typedef _Atomic uint64_t id_cache_entry;

/* Returns whether the entry holds the key. Sets `id` either way, to 0 for an empty entry. */
HOT_INLINE bool id_cache_find(const id_cache_entry *entry, uint64_t key, uint32_t *id)
{
	uint64_t word = atomic_load_explicit(entry, memory_order_acquire);
	uint64_t difference = word ^ (key & ~(uint64_t)SPOOL_MAX_ARGUMENT);
	*id = (uint32_t)(LIKELY(difference <= SPOOL_MAX_ARGUMENT) ? difference : word & SPOOL_MAX_ARGUMENT);
	return difference <= SPOOL_MAX_ARGUMENT;
}

/* Returns `id`. */
HOT_INLINE uint32_t id_cache_store(id_cache_entry *entry, uint64_t key, uint32_t id)
{
	atomic_store_explicit(entry, (key & ~(uint64_t)SPOOL_MAX_ARGUMENT) | id, memory_order_release);
	return id;
}

#endif
