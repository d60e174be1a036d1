#include "base/array.h"

#include <stdarg.h>
#include <stdio.h>

enum { FIRST_BYTES = 32 };

bool array_grow(const struct allocator *allocator, void *items_address, size_t *capacity, size_t total,
                size_t item_size)
{
	size_t doubled = *capacity ? 2 * *capacity : (FIRST_BYTES + item_size - 1) / item_size,
	       wanted = total > doubled ? total : doubled, bytes;
	void *items;
	memcpy(&items, items_address, sizeof items);
	if (__builtin_mul_overflow(wanted, item_size, &bytes) || !(items = allocator_resize(allocator, items, bytes)))
		return false;
	memcpy(items_address, &items, sizeof items);
	*capacity = wanted;
	return true;
}

bool bytes_append(const struct allocator *allocator, struct bytes *bytes, const void *data, size_t size)
{
	if (!ARRAY_RESERVE(allocator, *bytes, bytes->count + size))
		return false;
	if (size)
		memcpy(bytes->items + bytes->count, data, size);
	bytes->count += size;
	return true;
}

bool bytes_print(const struct allocator *allocator, struct bytes *bytes, const char *format, ...)
{
	for (size_t length = 64; ARRAY_RESERVE(allocator, *bytes, bytes->count + length + 1);) {
		va_list arguments;
		va_start(arguments, format);
		length = (size_t)vsnprintf(bytes->items + bytes->count, bytes->capacity - bytes->count, format,
		                           arguments);
		va_end(arguments);
		if (length < bytes->capacity - bytes->count) {
			bytes->count += length;
			return true;
		}
	}
	return false;
}
