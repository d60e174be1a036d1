/* ranges.h: a table from ranges of addresses to numbers. It is filled, sorted once, and searched. */
#ifndef PARAVER_WRITER_SYMBOLS_RANGES_H
#define PARAVER_WRITER_SYMBOLS_RANGES_H

#include <stddef.h>
#include <stdint.h>

struct range {
	uint64_t start, end, item;
	unsigned merit; /* of those with one start, the highest is found */
};

struct ranges {
	struct range *items;
	size_t count, capacity;
};

/* Without memory the range is left out. */
void ranges_add(struct ranges *ranges, struct range range);
void ranges_sort(struct ranges *ranges);

/* The last range that starts at or before the address, if it holds it. */
const struct range *ranges_find(const struct ranges *ranges, uint64_t address);

#endif
