#include "runtime/addresses/extents.h"

bool extents_add(struct extents *extents, struct address_extent extent)
{
	unsigned bits = 63 - (unsigned)__builtin_clzll(extent.size | 1);
	pthread_mutex_lock(&extents->lock);
	struct address_extent *item = map_get(&extents->map, bits, extent.start >> bits);
	if (item) {
		extent.key = item->key;
		*item = extent;
		extents->sizes |= 1ULL << bits;
	}
	pthread_mutex_unlock(&extents->lock);
	return item;
}

static struct address_extent search(const struct extents *extents, uintptr_t address)
{
	for (uint64_t sizes = extents->sizes; sizes; sizes &= sizes - 1) {
		unsigned bits = (unsigned)__builtin_ctzll(sizes);
		for (unsigned back = 0; back < 3; back++) {
			const struct address_extent *item = map_find(&extents->map, bits, (address >> bits) - back);
			if (item && address - item->start < item->size)
				return *item;
		}
	}
	return (struct address_extent){0};
}

struct address_extent extents_find(struct extents *extents, uintptr_t address)
{
	pthread_mutex_lock(&extents->lock);
	struct address_extent found = search(extents, address);
	pthread_mutex_unlock(&extents->lock);
	return found;
}

void extents_remove(struct extents *extents, uintptr_t address)
{
	pthread_mutex_lock(&extents->lock);
	struct address_extent found = search(extents, address);
	if (found.size)
		map_remove(&extents->map, found.key.major, found.key.minor);
	pthread_mutex_unlock(&extents->lock);
}
