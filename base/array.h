/* array.h: arrays that grow. All zeros is an empty array; allocator_free on its items releases it. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdbool.h>

#include "base/allocator.h"

#define ARRAY(type)                     \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

/* Makes room for `total` items; new ones are not zeroed. False, with the array as it was, if there is no memory. */
#define ARRAY_RESERVE(allocator, array, total) \
	array_reserve(allocator, &(array).items, &(array).capacity, total, sizeof *(array).items)

/* Adds an item and gives its address; NULL if there is no memory. */
#define ARRAY_ADD(allocator, array) \
	(ARRAY_RESERVE(allocator, array, (array).count + 1) ? &(array).items[(array).count++] : NULL)

#define ARRAY_EACH(item, array) \
	for (__typeof__(*(array).items) *item = (array).items; item && item < (array).items + (array).count; item++)

bool array_grow(const struct allocator *allocator, void *items_address, size_t *capacity, size_t total,
                size_t item_size);

static inline bool array_reserve(const struct allocator *allocator, void *items_address, size_t *capacity, size_t total,
                                 size_t item_size)
{
	return (*capacity && total <= *capacity) || array_grow(allocator, items_address, capacity, total, item_size);
}

/* An array of bytes or of text. */
struct bytes {
	char *items;
	size_t count, capacity;
};

/* Each returns false if there is no memory. Printing leaves a NUL after the text, which is not counted. */
bool bytes_append(const struct allocator *allocator, struct bytes *bytes, const void *data, size_t size);
bool bytes_print(const struct allocator *allocator, struct bytes *bytes, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Keeps the items of an ARRAY for which the condition holds. */
#define ARRAY_KEEP(item, array, condition)                     \
	do {                                                   \
		size_t kept = 0;                               \
		ARRAY_EACH (item, array)                       \
			if (condition)                         \
				(array).items[kept++] = *item; \
		(array).count = kept;                          \
	} while (0)

#endif
