#include "paraver-writer/symbols/ranges.h"

#include <stdlib.h>

void ranges_add(struct ranges *ranges, struct range range)
{
	/* The linker moves the code that it discards to 0. */
	if (!range.start || range.end <= range.start)
		return;
	if (ranges->count == ranges->capacity) {
		size_t capacity = 2 * ranges->capacity + 16;
		struct range *items = reallocarray(ranges->items, capacity, sizeof *items);
		if (!items)
			return;
		*ranges = (struct ranges){items, ranges->count, capacity};
	}
	ranges->items[ranges->count++] = range;
}

static int compare(const void *left, const void *right)
{
	const struct range *a = left, *b = right;
	if (a->start != b->start)
		return a->start > b->start ? 1 : -1;
	return a->merit != b->merit ? (a->merit > b->merit ? 1 : -1) : (a->item < b->item) - (a->item > b->item);
}

void ranges_sort(struct ranges *ranges)
{
	if (ranges->count)
		qsort(ranges->items, ranges->count, sizeof *ranges->items, compare);
}

const struct range *ranges_find(const struct ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < ranges->items[low - 1].end ? &ranges->items[low - 1] : NULL;
}
