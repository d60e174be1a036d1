#include "base/sorter.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/system/file.h"

enum { BUCKETS = 1 << 11, MOST_RUNS = 256, SHORT_RANGE = 8, MOST_BUFFER_ITEMS = 1024 };

static void *allocate(const struct sorter *sorter, size_t bytes)
{
	void *memory = allocator_resize(sorter->host->allocator, NULL, bytes);
	if (!memory)
		sorter->host->fail(sorter->host, "create", ENOMEM);
	return memory;
}

/* Makes room for one more run. */
static void reserve_run(struct sorter *sorter)
{
	if (!ARRAY_RESERVE(sorter->host->allocator, sorter->runs, sorter->runs.count + 1))
		sorter->host->fail(sorter->host, "write", ENOMEM);
}

void sorter_open(struct sorter *sorter, const struct sorter_host *host)
{
	*sorter = (struct sorter){.host = host, .fd = -1};
	sorter->items = allocate(sorter, SORTER_ITEMS * sizeof *sorter->items);
	sorter->spare = allocate(sorter, SORTER_ITEMS * sizeof *sorter->spare);
	sorter->heap.items = allocate(sorter, MOST_RUNS * sizeof(void *));
}

void sorter_close(struct sorter *sorter)
{
	if (!sorter->host)
		return;
	if (sorter->fd >= 0)
		close(sorter->fd);
	allocator_free(sorter->host->allocator, sorter->items);
	allocator_free(sorter->host->allocator, sorter->spare);
	allocator_free(sorter->host->allocator, sorter->heap.items);
	allocator_free(sorter->host->allocator, sorter->runs.items);
	*sorter = (struct sorter){0};
}

static void insertion_sort(struct sorter_item *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		if (!sorter_item_less(&items[i], &items[i - 1]))
			continue;
		struct sorter_item item = items[i];
		size_t j = i;
		for (; j && sorter_item_less(&item, &items[j - 1]); j--)
			items[j] = items[j - 1];
		items[j] = item;
	}
}

/* Unlike qsort, this moves nothing where the order is already right. */
static void merge_sort(struct sorter_item *items, size_t count, struct sorter_item *spare)
{
	if (count <= SHORT_RANGE) {
		insertion_sort(items, count);
		return;
	}
	size_t half = count / 2;
	merge_sort(items, half, spare);
	merge_sort(items + half, count - half, spare);
	if (!sorter_item_less(&items[half], &items[half - 1]))
		return;
	memcpy(spare, items, half * sizeof *items);
	const struct sorter_item *left = spare, *right = items + half;
	for (struct sorter_item *out = items; left < spare + half; out++)
		*out = right < items + count && sorter_item_less(right, left) ? *right++ : *left++;
}

/* One stable bucket pass by the first word separates the interleaved series, and leaves little for the merge sort. */
static void sort_items(struct sorter *sorter)
{
	struct sorter_item *items = sorter->items, *sorted = sorter->spare;
	size_t count = sorter->count, in_order = 1;
	while (in_order < count && !sorter_item_less(&items[in_order], &items[in_order - 1]))
		in_order++;
	if (in_order >= count)
		return;

	uint64_t least = UINT64_MAX, most = 0;
	for (size_t i = 0; i < count; i++) {
		least = items[i].words[0] < least ? items[i].words[0] : least;
		most = items[i].words[0] > most ? items[i].words[0] : most;
	}
	unsigned shift = 0;
	while ((most - least) >> shift >= BUCKETS)
		shift++;

	uint32_t places[BUCKETS + 1] = {0};
	for (size_t i = 0; i < count; i++)
		places[((items[i].words[0] - least) >> shift) + 1]++;
	for (size_t bucket = 0; bucket < BUCKETS; bucket++)
		places[bucket + 1] += places[bucket];
	for (size_t i = 0; i < count; i++)
		sorted[places[(items[i].words[0] - least) >> shift]++] = items[i];
	for (size_t bucket = 0, first = 0; bucket < BUCKETS; first = places[bucket++])
		merge_sort(sorted + first, places[bucket] - first, items);
	sorter->items = sorted;
	sorter->spare = items;
}

static void open_file(struct sorter *sorter)
{
	for (const char *const *folder = sorter->host->folders; *folder; folder++) {
		char path[PATH_MAX];
		unsigned attempt = 0;
		do {
			snprintf(path, sizeof path, "%s/.tracecc-%d-%u", *folder, gettid(), attempt++);
			sorter->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		} while (sorter->fd < 0 && errno == EEXIST);
		if (sorter->fd >= 0) {
			unlink(path);
			return;
		}
	}
	sorter->host->fail(sorter->host, "create", errno);
}

/* Appends sorted items to the file, as a new run or as more of the last run. */
static void write_items(struct sorter *sorter, const struct sorter_item *items, size_t count, bool new_run)
{
	if (sorter->fd < 0)
		open_file(sorter);
	int error = file_write_parts(sorter->fd, &(struct iovec){(void *)items, count * sizeof *items}, 1,
	                             sorter->spilled * sizeof *items, file_is_local(sorter->fd));
	if (error)
		sorter->host->fail(sorter->host, "write", error);
	if (new_run) {
		reserve_run(sorter);
		sorter->runs.items[sorter->runs.count++] = (struct sorted_run){.first = sorter->spilled};
	}
	sorter->runs.items[sorter->runs.count - 1].count += count;
	sorter->spilled += count;
	sorter->last_spilled = items[count - 1];
}

void sorter_spill(struct sorter *sorter)
{
	sort_items(sorter);
	write_items(sorter, sorter->items, sorter->count,
	            !sorter->spilled || sorter_item_less(sorter->items, &sorter->last_spilled));
	sorter->added += sorter->count;
	sorter->count = 0;
}

bool sorter_refill(struct sorter *sorter, struct sorted_run *run)
{
	size_t count = run->count - run->read < sorter->buffer_items ? run->count - run->read : sorter->buffer_items;
	size_t bytes = count * sizeof(struct sorter_item);
	if (file_read(sorter->fd, run->buffer, bytes, (run->first + run->read) * sizeof(struct sorter_item)) != bytes)
		sorter->host->fail(sorter->host, "read", EIO);
	run->read += count;
	run->next = run->buffer;
	run->end = run->buffer + count;
	return count;
}

static void start_merging(struct sorter *sorter, size_t runs)
{
	sorter->buffer_items = SORTER_ITEMS / runs < MOST_BUFFER_ITEMS ? SORTER_ITEMS / runs : MOST_BUFFER_ITEMS;
	for (sorter->heap.count = 0; sorter->heap.count < runs; sorter->heap.count++) {
		struct sorted_run *run = &sorter->runs.items[sorter->first_run + sorter->heap.count];
		run->buffer = sorter->items + sorter->heap.count * sorter->buffer_items;
		run->read = 0;
		sorter_refill(sorter, run);
		sorter->heap.items[sorter->heap.count] = run;
	}
	HEAP_BUILD(sorter->heap, sorted_run_less);
}

static void combine_runs(struct sorter *sorter, size_t runs)
{
	reserve_run(sorter); /* now, because the heap will point into the array */
	start_merging(sorter, runs);
	for (bool first = true; sorter_peek(sorter); first = false) {
		size_t count = 0;
		for (; count < SORTER_ITEMS && sorter_peek(sorter); sorter_pop(sorter))
			sorter->spare[count++] = *sorter_peek(sorter);
		write_items(sorter, sorter->spare, count, first);
	}
	sorter->first_run += runs;
}

void sorter_rewind(struct sorter *sorter)
{
	if (!sorter->spilled) {
		sort_items(sorter);
		reserve_run(sorter);
		*sorter->runs.items = (struct sorted_run){.next = sorter->items, .end = sorter->items + sorter->count};
		sorter->heap.items[0] = sorter->runs.items;
		sorter->heap.count = sorter->count > 0;
		return;
	}
	if (sorter->count)
		sorter_spill(sorter);
	for (size_t runs; (runs = sorter->runs.count - sorter->first_run) > MOST_RUNS;)
		combine_runs(sorter, runs - MOST_RUNS < MOST_RUNS ? runs - MOST_RUNS + 1 : MOST_RUNS);
	start_merging(sorter, sorter->runs.count - sorter->first_run);
}
