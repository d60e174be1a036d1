/* varint.h: a number in as few bytes as it needs: seven bits to a byte, the lowest first. */
#ifndef BASE_VARINT_H
#define BASE_VARINT_H

#include <stdint.h>

#include "base/array.h"

enum { VARINT_ROOM = 10 };

/* Writes at most VARINT_ROOM bytes, and returns their end. */
static inline char *varint_put(char *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*out++ = (char)(number | 0x80);
	*out++ = (char)number;
	return out;
}

/* The allocator must be one that does not return without memory. */
static inline void varint_append(const struct allocator *allocator, struct bytes *bytes, uint64_t number)
{
	ARRAY_RESERVE(allocator, *bytes, bytes->count + VARINT_ROOM);
	bytes->count = (size_t)(varint_put(bytes->items + bytes->count, number) - bytes->items);
}

/* Moves the sign of a difference to its lowest bit, so that a small negative one is short too. */
static inline uint64_t varint_fold(uint64_t difference)
{
	return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t varint_unfold(uint64_t folded)
{
	return folded >> 1 ^ (0 - (folded & 1));
}

/* The numbers that are still to be read. */
struct varints {
	const char *next, *end;
};

/* Beyond the end, every number is 0. */
static inline uint64_t varint_take(struct varints *numbers)
{
	uint64_t number = 0;
	for (unsigned shift = 0; numbers->next < numbers->end && shift < 64; shift += 7) {
		unsigned char byte = (unsigned char)*numbers->next++;
		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			break;
	}
	return number;
}

#endif
