#include "paraver-writer/workers/dictionary.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

struct dictionary_item {
	uint64_t size;
	char data[];
};

static size_t footprint(size_t size)
{
	return sizeof(struct dictionary_item) + size + 8 - size % 8;
}

static const struct dictionary_item *entry_at(const struct bytes *store, size_t offset)
{
	return (const struct dictionary_item *)(store->items + offset);
}

const void *dictionary_entry(const struct dictionary *dictionary, size_t number)
{
	return entry_at(&dictionary->store, dictionary->offsets.items[number])->data;
}

static uint32_t *find_slot(const struct dictionary *dictionary, const void *data, size_t size)
{
	for (uint64_t index = hash_bytes(0, data, size);; index++) {
		uint32_t *slot = &dictionary->table[index & (dictionary->table_size - 1)];
		if (!*slot)
			return slot;
		const struct dictionary_item *entry =
			entry_at(&dictionary->store, dictionary->offsets.items[*slot - 1]);
		if (entry->size == size && memcmp(entry->data, data, size) == 0)
			return slot;
	}
}

uint32_t dictionary_find(const struct dictionary *dictionary, const void *data, size_t size)
{
	return dictionary->table ? *find_slot(dictionary, data, size) - 1 : DICTIONARY_ABSENT;
}

static void grow_table(struct worker *worker, struct dictionary *dictionary)
{
	worker_free(dictionary->table);
	dictionary->table_size = dictionary->table_size ? 2 * dictionary->table_size : 64;
	dictionary->table = worker_allocate(worker, dictionary->table_size, sizeof *dictionary->table);
	for (uint32_t number = 0; number < dictionary->offsets.count; number++) {
		const struct dictionary_item *entry = entry_at(&dictionary->store, dictionary->offsets.items[number]);
		*find_slot(dictionary, entry->data, entry->size) = number + 1;
	}
}

uint32_t dictionary_add(struct worker *worker, struct dictionary *dictionary, const void *data, size_t size)
{
	if (!dictionary->table || 2 * dictionary->offsets.count >= dictionary->table_size)
		grow_table(worker, dictionary);
	uint32_t *slot = find_slot(dictionary, data, size);
	if (!*slot) {
		*WORKER_ADD(worker, dictionary->offsets) = dictionary->store.count;
		bytes_append(&worker->allocator, &dictionary->store, &(uint64_t){size}, sizeof(uint64_t));
		bytes_append(&worker->allocator, &dictionary->store, data, size);
		bytes_append(&worker->allocator, &dictionary->store, &(uint64_t){0}, 8 - size % 8);
		*slot = (uint32_t)dictionary->offsets.count;
	}
	return *slot - 1;
}

static void add_all(struct worker *worker, struct dictionary *dictionary, const struct bytes *store)
{
	for (size_t offset = 0; offset < store->count; offset += footprint(entry_at(store, offset)->size))
		dictionary_add(worker, dictionary, entry_at(store, offset)->data, entry_at(store, offset)->size);
}

static int compare_entries(const void *left, const void *right, void *store)
{
	const struct dictionary_item *a = entry_at(store, *(const size_t *)left),
				     *b = entry_at(store, *(const size_t *)right);
	int order = memcmp(a->data, b->data, a->size < b->size ? a->size : b->size);
	return order ? order : (a->size > b->size) - (a->size < b->size);
}

/* One level of a binomial tree: each odd multiple of `step` hands its entries to the even one below. */
static void fold(struct worker *worker, struct dictionary *dictionary, size_t step, struct bytes *received)
{
	size_t sends = worker->rank % (2 * step) == step;
	size_t receives = worker->rank % (2 * step) == 0 && worker->rank + step < worker->size;
	int peer = (int)(sends ? worker->rank - step : worker->rank + step);

	received->count = 0;
	worker_exchange(worker, &(struct parcel){peer, &dictionary->store.count, sizeof(size_t)}, sends,
	                &(struct parcel){peer, &received->count, sizeof(size_t)}, receives);
	ARRAY_RESERVE(&worker->allocator, *received, received->count);
	worker_exchange(worker, &(struct parcel){peer, dictionary->store.items, dictionary->store.count}, sends,
	                &(struct parcel){peer, received->items, received->count}, receives);
	add_all(worker, dictionary, received);
}

void dictionary_unite(struct worker *worker, struct dictionary *dictionary)
{
	struct bytes passed = {0};
	for (size_t step = 1; step < worker->size; step *= 2)
		fold(worker, dictionary, step, &passed);

	passed.count = 0;
	if (worker->rank == 0 && dictionary->offsets.count) {
		qsort_r(dictionary->offsets.items, dictionary->offsets.count, sizeof(size_t), compare_entries,
		        &dictionary->store);
		for (size_t i = 0; i < dictionary->offsets.count; i++) {
			const struct dictionary_item *entry =
				entry_at(&dictionary->store, dictionary->offsets.items[i]);
			bytes_append(&worker->allocator, &passed, entry, footprint(entry->size));
		}
	}
	worker_broadcast(worker, &passed);

	dictionary->store.count = dictionary->offsets.count = 0;
	if (dictionary->table)
		memset(dictionary->table, 0, dictionary->table_size * sizeof *dictionary->table);
	add_all(worker, dictionary, &passed);
	worker_free(passed.items);
}
