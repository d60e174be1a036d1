/* sorter.h: an external merge sort, in a fixed amount of memory and an unlinked scratch file. It is fastest on input
 * that interleaves ascending series. */
#ifndef BASE_SORTER_H
#define BASE_SORTER_H

#include <stdint.h>

#include "base/array.h"
#include "base/heap.h"

enum { SORTER_WORDS = 8, SORTER_ITEMS = 1 << 15 };

/* Compared word by word. For a stable sort, put a serial number after the key; a longer record can then be
 * several items with consecutive numbers. */
struct sorter_item {
	uint64_t words[SORTER_WORDS];
};

struct sorted_run {
	uint64_t first, count, read; /* in items of the file */
	struct sorter_item *buffer, *next, *end;
};

/* What a sorter needs from its user. */
struct sorter_host {
	const struct allocator *allocator;
	const char *const *folders; /* the file goes in the first that is writable; ends with NULL */
	/* Must not return. `action` is "create", "write" or "read"; `error` is an errno value. */
	void (*fail)(const struct sorter_host *host, const char *action, int error);
};

struct sorter {
	const struct sorter_host *host;
	struct sorter_item *items, *spare, last_spilled;
	size_t count;
	int fd;
	uint64_t added, spilled; /* items written to the file: counted once each, and once for each pass */
	ARRAY(struct sorted_run) runs;
	size_t first_run, buffer_items;
	struct heap heap;
};

void sorter_open(struct sorter *sorter, const struct sorter_host *host);
/* Also accepts a sorter that is all zeros. */
void sorter_close(struct sorter *sorter);

void sorter_spill(struct sorter *sorter);
bool sorter_refill(struct sorter *sorter, struct sorted_run *run);

/* Returns the place for one more item. */
static inline struct sorter_item *sorter_add(struct sorter *sorter)
{
	if (sorter->count == SORTER_ITEMS)
		sorter_spill(sorter);
	return &sorter->items[sorter->count++];
}

static inline uint64_t sorter_size(const struct sorter *sorter)
{
	return sorter->added + sorter->count;
}

/* Ends the adding and starts reading, or starts it again. */
void sorter_rewind(struct sorter *sorter);

static inline bool sorter_item_less(const struct sorter_item *a, const struct sorter_item *b)
{
	size_t i = 0;
	while (i + 1 < SORTER_WORDS && a->words[i] == b->words[i])
		i++;
	return a->words[i] < b->words[i];
}

static inline bool sorted_run_less(const void *a, const void *b)
{
	return sorter_item_less(((const struct sorted_run *)a)->next, ((const struct sorted_run *)b)->next);
}

/* The least item that is left, or NULL. It lasts until sorter_pop. */
static inline const struct sorter_item *sorter_peek(const struct sorter *sorter)
{
	return sorter->heap.count ? ((const struct sorted_run *)sorter->heap.items[0])->next : NULL;
}

static inline void sorter_pop(struct sorter *sorter)
{
	struct sorted_run *run = sorter->heap.items[0];
	HEAP_ADVANCE(sorter->heap, ++run->next == run->end && !sorter_refill(sorter, run), sorted_run_less);
}

#endif
