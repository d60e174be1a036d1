/* spans.h: a table from ranges of addresses to numbers. It is filled, sorted once, and searched. */
#ifndef SYMBOLS_READER_SPANS_H
#define SYMBOLS_READER_SPANS_H

#include <stddef.h>
#include <stdint.h>

struct address_span {
	uint64_t start, end, item;
	unsigned priority; /* of several spans with one start, the one with the highest priority is found */
};

struct address_spans {
	struct address_span *items;
	size_t count, capacity;
};

/* Without memory the span is left out. */
void spans_add(struct address_spans *spans, struct address_span span);
void spans_sort(struct address_spans *spans);

/* The last span that starts at or before the address, if that span contains the address. */
const struct address_span *spans_find(const struct address_spans *spans, uint64_t address);

#endif
