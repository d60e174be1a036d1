/* marks.h: the set of blocks whose allocation was recorded, so that exactly their release is. It is one bit for each
 * address at which a block can start, in pages that take memory only once a bit in them is set. No lock. */
#ifndef RUNTIME_MEMORY_MARKS_H
#define RUNTIME_MEMORY_MARKS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/core/api.h"

enum { MARKS_GRAIN = 8, MARKS_AREA_BYTES = 1 << 28, MARKS_AREAS = 1 << 20 };

/* The bits of each area of the address space; NULL while it has none. */
extern _Atomic uint8_t *_Atomic marks_areas[MARKS_AREAS];

/* A block for whose bit there is no memory stays unmarked. Keeps errno. */
void marks_add(const void *block);

HOT_INLINE _Atomic uint8_t *_Atomic *marks_area(const void *block)
{
	return &marks_areas[(uintptr_t)block / MARKS_AREA_BYTES % MARKS_AREAS];
}

HOT_INLINE _Atomic uint8_t *marks_byte(_Atomic uint8_t *area, const void *block)
{
	return area + (uintptr_t)block % MARKS_AREA_BYTES / MARKS_GRAIN / 8;
}

HOT_INLINE uint8_t marks_bit(const void *block)
{
	return (uint8_t)(1 << (uintptr_t)block / MARKS_GRAIN % 8);
}

/* Returns whether the block was in the set. Call it before the block is released, and its address given to another. */
HOT_INLINE bool marks_remove(const void *block)
{
	_Atomic uint8_t *area = atomic_load_explicit(marks_area(block), memory_order_acquire);
	if (LIKELY(!area || !(atomic_load_explicit(marks_byte(area, block), memory_order_relaxed) & marks_bit(block))))
		return false;
	atomic_fetch_and_explicit(marks_byte(area, block), (uint8_t)~marks_bit(block), memory_order_relaxed);
	return true;
}

#endif
