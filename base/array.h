/* array.h: arrays that grow, for code that must outlive a failed allocation. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for `needed` items. False, with the array as it was, if there is no memory. */
#define ARRAY_RESERVE(items, capacity, needed) \
	(((items) && (needed) <= (capacity)) || array_grow(&(items), &(capacity), (needed), sizeof *(items)))

static inline bool array_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size)
{
	void *items;
	memcpy(&items, items_address, sizeof items);
	items = reallocarray(items, 2 * needed, item_size);
	if (!items)
		return false;
	memcpy(items_address, &items, sizeof items);
	*capacity = 2 * needed;
	return true;
}

#endif
