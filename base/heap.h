/* heap.h: a binary heap of pointers, least first, for k-way merges. The comparison is inlined. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <stdbool.h>
#include <stddef.h>

#define HEAP_INLINE static inline __attribute__((always_inline))

struct heap {
	void **items;
	size_t count;
};

typedef bool heap_less(const void *a, const void *b);

/* Restores the order after the item at `index` grew. */
HEAP_INLINE void heap_sink(struct heap *heap, size_t index, heap_less *less)
{
	void **items = heap->items, *item = items[index];
	for (size_t child; (child = 2 * index + 1) < heap->count; index = child) {
		child += child + 1 < heap->count && less(items[child + 1], items[child]);
		if (!less(items[child], item))
			break;
		items[index] = items[child];
	}
	items[index] = item;
}

HEAP_INLINE void heap_build(struct heap *heap, heap_less *less)
{
	for (size_t index = heap->count / 2; index--;)
		heap_sink(heap, index, less);
}

/* The least item after the first; there must be one. */
HEAP_INLINE void *heap_second(const struct heap *heap, heap_less *less)
{
	return heap->items[1 + (heap->count > 2 && less(heap->items[2], heap->items[1]))];
}

/* Restores the order after the first item grew, or removes it if it is used up. */
HEAP_INLINE void heap_advance(struct heap *heap, bool used_up, heap_less *less)
{
	if (used_up)
		heap->items[0] = heap->items[--heap->count];
	heap_sink(heap, 0, less);
}

#endif
