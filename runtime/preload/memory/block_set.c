#include "runtime/preload/memory/block_set.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/core/system/pages.h"

enum { BITMAP_BYTES = BLOCK_SET_AREA_BYTES / BLOCK_SET_GRAIN / 8 };

_Atomic uint8_t *_Atomic block_set_areas[BLOCK_SET_AREAS];

static _Atomic uint8_t *make_area(const void *block)
{
	_Atomic uint8_t *none = NULL;
	void *bits = pages_resize(NULL, BITMAP_BYTES);
	if (bits) {
		int error = errno;
		madvise((void *)((uintptr_t)bits & -(uintptr_t)getpagesize()), BITMAP_BYTES, MADV_NOHUGEPAGE);
		errno = error;
		if (!atomic_compare_exchange_strong(block_set_area(block), &none, bits))
			pages_resize(bits, 0);
	}
	return *block_set_area(block);
}

void block_set_add(const void *block)
{
	_Atomic uint8_t *area = atomic_load_explicit(block_set_area(block), memory_order_acquire);
	if (area || (area = make_area(block)))
		atomic_fetch_or_explicit(block_set_byte(area, block), block_set_bit(block), memory_order_relaxed);
}
