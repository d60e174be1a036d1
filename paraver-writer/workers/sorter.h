/* sorter.h: sorts any number of items in a fixed amount of memory, spilling to a nameless file.
 * It is fastest on input that is a mix of rising series. */
#ifndef PARAVER_WRITER_WORKERS_SORTER_H
#define PARAVER_WRITER_WORKERS_SORTER_H

#include "base/heap.h"
#include "paraver-writer/workers/worker.h"

enum { ITEM_WORDS = 8, SORTER_ITEMS = 1 << 15 };

/* Compared word by word. */
struct item {
	uint64_t words[ITEM_WORDS];
};

struct sorted_run {
	uint64_t first, count, read; /* items of the file */
	struct item *buffer, *next, *end;
};

struct sorter {
	struct worker *worker;
	const char *const *folders; /* for the file: the first of them that is writable; ends with NULL */
	struct item *items, *spare, last_spilled;
	size_t count;
	int fd;
	uint64_t added, spilled; /* items that were spilled: once each, and in all passes */
	ARRAY(struct sorted_run) runs;
	size_t first_run, buffer_items;
	struct heap heap;
};

void sorter_open(struct sorter *sorter, struct worker *worker, const char *const *folders);
/* Also right for a sorter that is all zeros. */
void sorter_close(struct sorter *sorter);

void sorter_spill(struct sorter *sorter);
bool sorter_refill(struct sorter *sorter, struct sorted_run *run);

/* Returns the place for one more item. */
static inline struct item *sorter_add(struct sorter *sorter)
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

static inline bool item_less(const struct item *a, const struct item *b)
{
	size_t i = 0;
	while (i + 1 < ITEM_WORDS && a->words[i] == b->words[i])
		i++;
	return a->words[i] < b->words[i];
}

static inline bool sorted_run_less(const void *a, const void *b)
{
	return item_less(((const struct sorted_run *)a)->next, ((const struct sorted_run *)b)->next);
}

/* The least item that is left, or NULL. It lasts until sorter_pop. */
static inline const struct item *sorter_peek(const struct sorter *sorter)
{
	return sorter->heap.count ? ((const struct sorted_run *)sorter->heap.items[0])->next : NULL;
}

static inline void sorter_pop(struct sorter *sorter)
{
	struct sorted_run *run = sorter->heap.items[0];
	heap_advance(&sorter->heap, ++run->next == run->end && !sorter_refill(sorter, run), sorted_run_less);
}

#endif
