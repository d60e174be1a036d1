#include "runtime/memory/marks.h"

#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>

enum { BITMAP_BYTES = MARKS_AREA_BYTES / MARKS_GRAIN / 8 };

_Atomic uint8_t *_Atomic marks_areas[MARKS_AREAS];

static _Atomic uint8_t *make_area(const void *block)
{
	int error = errno;
	_Atomic uint8_t *none = NULL;
	void *bits =
		mmap(NULL, BITMAP_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (bits != MAP_FAILED) {
		madvise(bits, BITMAP_BYTES, MADV_NOHUGEPAGE);
		if (!atomic_compare_exchange_strong(marks_area(block), &none, bits))
			munmap(bits, BITMAP_BYTES);
	}
	errno = error;
	return *marks_area(block);
}

void marks_add(const void *block)
{
	_Atomic uint8_t *area = atomic_load_explicit(marks_area(block), memory_order_acquire);
	if (area || (area = make_area(block)))
		atomic_fetch_or_explicit(marks_byte(area, block), marks_bit(block), memory_order_relaxed);
}
