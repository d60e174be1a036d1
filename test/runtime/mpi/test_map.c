#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "runtime/mpi/common/communicator.h"

enum { KEYS = 700, STEPS = 200000 };

static void an_empty_map_holds_nothing(void **state)
{
	(void)state;
	struct handle_map map = {0};
	assert_null(handle_map_get(&map, 0));
	assert_null(handle_map_take(&map, 7));
}

static void it_agrees_with_an_array(void **state)
{
	(void)state;
	static struct handle_entry entries[STEPS], *model[KEYS];
	struct handle_map map = {0};
	size_t count = 0, visited = 0;
	for (uint64_t step = 0; step < STEPS; step++) {
		uint64_t random = communicator_hash(1, step), index = random % KEYS,
			 key = index * communicator_hash(2, index);
		assert_ptr_equal(handle_map_get(&map, key), model[index]);
		count -= model[index] != NULL;
		if (random >> 63) {
			assert_ptr_equal(handle_map_put(&map, key, &entries[step]), model[index]);
			model[index] = &entries[step];
			count++;
		} else {
			assert_ptr_equal(handle_map_take(&map, key), model[index]);
			model[index] = NULL;
		}
		assert_int_equal(map.count, count);
	}
	HANDLE_MAP_EACH (entry, &map)
		visited++;
	assert_int_equal(visited, count);
	free(map.buckets);
}

/* As the libraries make them: consecutive integers, or the addresses of objects in an array. */
static void handles_spread_over_the_buckets(void **state)
{
	(void)state;
	static struct handle_entry entries[STEPS];
	const uint64_t strides[] = {1, 128, 896, 1024};
	for (size_t s = 0; s < sizeof strides / sizeof *strides; s++) {
		struct handle_map map = {0};
		size_t passed = 0;
		for (uint64_t i = 0; i < STEPS; i++)
			handle_map_put(&map, 0xac000000 + i * strides[s], &entries[i]);
		for (size_t i = 0; i < STEPS; i++)
			for (struct handle_entry *entry = entries[i].next; entry; entry = entry->next)
				passed++;
		assert_in_range(passed, 0, 2 * STEPS);
		free(map.buckets);
	}
}

static int compare_words(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
	return (left > right) - (left < right);
}

/* Keys are made of small numbers: a parent's key, a count, a rank. */
static void hashes_of_small_pairs_differ(void **state)
{
	(void)state;
	enum { SIDE = 256 };
	static uint64_t hashes[SIDE * SIDE];
	for (uint64_t i = 0; i < SIDE * SIDE; i++)
		hashes[i] = communicator_hash(i / SIDE, i % SIDE);
	qsort(hashes, SIDE * SIDE, sizeof *hashes, compare_words);
	for (size_t i = 1; i < SIDE * SIDE; i++)
		assert_int_not_equal(hashes[i - 1], hashes[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_empty_map_holds_nothing),
		cmocka_unit_test(it_agrees_with_an_array),
		cmocka_unit_test(handles_spread_over_the_buckets),
		cmocka_unit_test(hashes_of_small_pairs_differ),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
