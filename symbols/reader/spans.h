/* spans.h: a table from ranges of addresses to numbers. It is filled, sorted once, and searched. */
#ifndef SYMBOLS_READER_SPANS_H
#define SYMBOLS_READER_SPANS_H

#include <stddef.h>
#include <stdint.h>

struct span {
	uint64_t start, end, item;
	unsigned merit; /* of those with one start, the highest is found */
};

struct spans {
	struct span *items;
	size_t count, capacity;
};

/* Without memory the span is left out. */
void spans_add(struct spans *spans, struct span span);
void spans_sort(struct spans *spans);

/* The last span that starts at or before the address, if it holds it. */
const struct span *spans_find(const struct spans *spans, uint64_t address);

#endif
