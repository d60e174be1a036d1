/* extents.h: ranges of addresses that do not overlap, each found in constant time by any address within it.
 *
 * An extent of 2^n bytes, or up to twice that, is kept under n and its start divided by 2^n. No other can have that key,
 * and an address leads to at most three keys for each n. Threads may share a table, from within a hold (hold.h). */
#ifndef RUNTIME_ADDRESSES_EXTENTS_H
#define RUNTIME_ADDRESSES_EXTENTS_H

#include <pthread.h>

#include "base/map.h"
#include "runtime/core/system/pages.h"

struct address_extent {
	struct map_key key;
	uintptr_t start, size;
	uint32_t id, detail;
};

struct extents {
	struct map map;
	uint64_t sizes; /* has bit n once there has been an extent of that n */
	pthread_mutex_t lock;
};

#define EXTENTS_OF_AT_MOST(most)                                                                              \
	{                                                                                                     \
		{.item_size = sizeof(struct address_extent), .limit = (most), .allocator = &pages_allocator}, \
			.lock = PTHREAD_MUTEX_INITIALIZER                                                     \
	}

/* False if there is no room. */
bool extents_add(struct extents *extents, struct address_extent extent);

/* Both take any address within an extent. The result's size is 0 if there is none. */
struct address_extent extents_find(struct extents *extents, uintptr_t address);
void extents_remove(struct extents *extents, uintptr_t address);

#endif
