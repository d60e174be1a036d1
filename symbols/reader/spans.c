#include "symbols/reader/spans.h"

#include "base/array.h"

void spans_add(struct address_spans *spans, struct address_span span)
{
	/* The linker moves the code that it discards to 0. */
	if (span.start && span.end > span.start && ARRAY_RESERVE(NULL, *spans, spans->count + 1))
		spans->items[spans->count++] = span;
}

static int compare(const void *left, const void *right)
{
	const struct address_span *a = left, *b = right;
	if (a->start != b->start)
		return a->start > b->start ? 1 : -1;
	return a->priority != b->priority ? (a->priority > b->priority ? 1 : -1)
	                                  : (a->item < b->item) - (a->item > b->item);
}

void spans_sort(struct address_spans *spans)
{
	if (spans->count)
		qsort(spans->items, spans->count, sizeof *spans->items, compare);
}

const struct address_span *spans_find(const struct address_spans *spans, uint64_t address)
{
	size_t low = 0, high = spans->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (spans->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < spans->items[low - 1].end ? &spans->items[low - 1] : NULL;
}
