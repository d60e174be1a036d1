#include "paraver-writer/workers/dictionary.h"

#include <stdlib.h>
#include <string.h>

struct dictionary_place {
	struct map_key key;
	size_t offset;
};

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
	return entry_at(&dictionary->store, ((struct dictionary_place *)map_at(&dictionary->places, number))->offset)
	        ->data;
}

/* Entries with one hash are told apart by a second number, which this sets to the first that is free. */
static uint32_t search(const struct dictionary *dictionary, const void *data, size_t size, struct map_key *key)
{
	*key = (struct map_key){hash_bytes(0, data, size), 0};
	for (const struct dictionary_place *place; (place = map_find(&dictionary->places, key->major, key->minor));
	     key->minor++) {
		const struct dictionary_item *entry = entry_at(&dictionary->store, place->offset);
		if (entry->size == size && memcmp(entry->data, data, size) == 0)
			return (uint32_t)(place - (const struct dictionary_place *)dictionary->places.items);
	}
	return DICTIONARY_ABSENT;
}

uint32_t dictionary_find(const struct dictionary *dictionary, const void *data, size_t size)
{
	return search(dictionary, data, size, &(struct map_key){0});
}

uint32_t dictionary_add(struct worker *worker, struct dictionary *dictionary, const void *data, size_t size)
{
	struct map_key key;
	uint32_t number = search(dictionary, data, size, &key);
	if (number != DICTIONARY_ABSENT)
		return number;
	if (!dictionary->places.limit)
		dictionary->places = MAP_WITH(&worker->allocator, struct dictionary_place, DICTIONARY_ABSENT);
	((struct dictionary_place *)map_add(&dictionary->places, key.major, key.minor))->offset =
		dictionary->store.count;
	bytes_append(&worker->allocator, &dictionary->store, &(uint64_t){size}, sizeof(uint64_t));
	bytes_append(&worker->allocator, &dictionary->store, data, size);
	bytes_append(&worker->allocator, &dictionary->store, &(uint64_t){0}, 8 - size % 8);
	return (uint32_t)dictionary->places.count - 1;
}

static void add_all(struct worker *worker, struct dictionary *dictionary, const struct bytes *store)
{
	for (size_t offset = 0; offset < store->count; offset += footprint(entry_at(store, offset)->size))
		dictionary_add(worker, dictionary, entry_at(store, offset)->data, entry_at(store, offset)->size);
}

static int compare_entries(const void *left, const void *right, void *store)
{
	const struct dictionary_item *a = entry_at(store, ((const struct dictionary_place *)left)->offset),
				     *b = entry_at(store, ((const struct dictionary_place *)right)->offset);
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
	struct map *places = &dictionary->places;
	if (worker->rank == 0 && places->count) {
		qsort_r(places->items, places->count, places->item_size, compare_entries, &dictionary->store);
		MAP_EACH (struct dictionary_place, place, places) {
			const struct dictionary_item *entry = entry_at(&dictionary->store, place->offset);
			bytes_append(&worker->allocator, &passed, entry, footprint(entry->size));
		}
	}
	worker_broadcast(worker, &passed);

	dictionary->store.count = 0;
	map_clear(places);
	add_all(worker, dictionary, &passed);
	worker_free(passed.items);
}
