/* heap.h: a binary heap, least item first, with the comparison inlined.
 * A heap is any struct with `items` and `count`, such as an ARRAY. `less` takes two items by value. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* Restores the order after the item at `index` grew. */
#define HEAP_SINK(heap, index, less)                                                                     \
	do {                                                                                             \
		size_t at_ = (index);                                                                    \
		__typeof__(*(heap).items) *items_ = (heap).items, item_ = items_[at_];                   \
		for (size_t child_; (child_ = 2 * at_ + 1) < (heap).count; at_ = child_) {               \
			child_ += child_ + 1 < (heap).count && less(items_[child_ + 1], items_[child_]); \
			if (!less(items_[child_], item_))                                                \
				break;                                                                   \
			items_[at_] = items_[child_];                                                    \
		}                                                                                        \
		items_[at_] = item_;                                                                     \
	} while (0)

/* Adds an item, for which there must be room. */
#define HEAP_PUSH(heap, item, less)                                                         \
	do {                                                                                \
		size_t at_ = (heap).count++;                                                \
		for (; at_ && less(item, (heap).items[(at_ - 1) / 2]); at_ = (at_ - 1) / 2) \
			(heap).items[at_] = (heap).items[(at_ - 1) / 2];                    \
		(heap).items[at_] = (item);                                                 \
	} while (0)

/* Restores the order after the first item grew, or removes that item if `is_used_up`. */
#define HEAP_ADVANCE(heap, is_used_up, less)                            \
	do {                                                            \
		if (is_used_up)                                         \
			(heap).items[0] = (heap).items[--(heap).count]; \
		HEAP_SINK(heap, 0, less);                               \
	} while (0)

#define HEAP_POP(heap, less) HEAP_ADVANCE(heap, true, less)

/* Orders items that were stored in any order. */
#define HEAP_BUILD(heap, less)                              \
	for (size_t parent_ = (heap).count / 2; parent_--;) \
	HEAP_SINK(heap, parent_, less)

/* The least item after the first; there must be one. */
#define HEAP_SECOND(heap, less) (heap).items[1 + ((heap).count > 2 && less((heap).items[2], (heap).items[1]))]

/* A heap of pointers. */
struct heap {
	void **items;
	size_t count;
};

#endif
