/* block_set.h: the blocks whose allocation was recorded, so that only their release is recorded. It is one bit for each
 * address at which a block can start, in pages that take memory only once a bit in them is set. No lock. */
#ifndef RUNTIME_PRELOAD_MEMORY_BLOCK_SET_H
#define RUNTIME_PRELOAD_MEMORY_BLOCK_SET_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/core/api.h"

enum { BLOCK_SET_GRAIN = 8, BLOCK_SET_AREA_BYTES = 1 << 28, BLOCK_SET_AREAS = 1 << 20 };

/* The bits of each area of the address space; NULL while it has none. */
extern _Atomic uint8_t *_Atomic block_set_areas[BLOCK_SET_AREAS];

/* If there is no memory for its bit, the block is not added. Keeps errno. */
void block_set_add(const void *block);

HOT_INLINE _Atomic uint8_t *_Atomic *block_set_area(const void *block)
{
	return &block_set_areas[(uintptr_t)block / BLOCK_SET_AREA_BYTES % BLOCK_SET_AREAS];
}

HOT_INLINE _Atomic uint8_t *block_set_byte(_Atomic uint8_t *area, const void *block)
{
	return area + (uintptr_t)block % BLOCK_SET_AREA_BYTES / BLOCK_SET_GRAIN / 8;
}

HOT_INLINE uint8_t block_set_bit(const void *block)
{
	return (uint8_t)(1 << (uintptr_t)block / BLOCK_SET_GRAIN % 8);
}

/* Returns whether the block was in the set. Call it before the block is released, and its address given to another. */
HOT_INLINE bool block_set_remove(const void *block)
{
	_Atomic uint8_t *area = atomic_load_explicit(block_set_area(block), memory_order_acquire);
	if (LIKELY(!area ||
	           !(atomic_load_explicit(block_set_byte(area, block), memory_order_relaxed) & block_set_bit(block))))
		return false;
	atomic_fetch_and_explicit(block_set_byte(area, block), (uint8_t)~block_set_bit(block), memory_order_relaxed);
	return true;
}

#endif
