/* block_set.h: a set of blocks, such as those whose allocation was recorded, which every release can afford to look
 * in. It is one bit for each address at which a block can start, in pages that take memory only once a bit in them is set.
 * No lock. */
#ifndef RUNTIME_PRELOAD_MEMORY_BLOCK_SET_H
#define RUNTIME_PRELOAD_MEMORY_BLOCK_SET_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/core/system/pages.h"

enum { GRAIN = 8, AREA_BYTES = 1 << 28, AREAS = 1 << 20, BITMAP_BYTES = AREA_BYTES / GRAIN / 8 };

struct block_set {
	_Atomic uint8_t *_Atomic areas[AREAS];
};

/* The bits of the block's area of the address space; NULL while it has none. */
HOT_INLINE _Atomic uint8_t *_Atomic *block_set_area(struct block_set *set, const void *block)
{
	return &set->areas[(uintptr_t)block / AREA_BYTES % AREAS];
}

HOT_INLINE _Atomic uint8_t *block_set_byte(_Atomic uint8_t *area, const void *block)
{
	return area + (uintptr_t)block % AREA_BYTES / GRAIN / 8;
}

HOT_INLINE uint8_t block_set_bit(const void *block)
{
	return (uint8_t)(1 << (uintptr_t)block / GRAIN % 8);
}

/* If there is no memory for its bit, the block is not added. Keeps errno. */
static void block_set_add(struct block_set *set, const void *block)
{
	_Atomic uint8_t *area = *block_set_area(set, block);
	void *bits = area ? NULL : pages_resize(NULL, BITMAP_BYTES);
	if (bits) {
		int error = errno;
		madvise((void *)((uintptr_t)bits & -(uintptr_t)getpagesize()), BITMAP_BYTES, MADV_NOHUGEPAGE);
		errno = error;
		if (!atomic_compare_exchange_strong(block_set_area(set, block), &area, bits))
			pages_resize(bits, 0);
	}
	if ((area = *block_set_area(set, block)))
		atomic_fetch_or_explicit(block_set_byte(area, block), block_set_bit(block), memory_order_relaxed);
}

/* Returns whether the block was in the set. Call it before the block is released, and its address given to another. */
HOT_INLINE bool block_set_remove(struct block_set *set, const void *block)
{
	_Atomic uint8_t *area = atomic_load_explicit(block_set_area(set, block), memory_order_acquire);
	if (LIKELY(!area ||
	           !(atomic_load_explicit(block_set_byte(area, block), memory_order_relaxed) & block_set_bit(block))))
		return false;
	atomic_fetch_and_explicit(block_set_byte(area, block), (uint8_t)~block_set_bit(block), memory_order_relaxed);
	return true;
}

#endif
