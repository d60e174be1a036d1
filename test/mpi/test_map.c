#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "runtime/mpi/map.h"

enum { KEYS = 700, STEPS = 200000 };

static void an_empty_map_holds_nothing(void **state)
{
	(void)state;
	struct map map = {0};
	assert_int_equal(map_get(&map, 0), 0);
	assert_int_equal(map_take(&map, 7), 0);
}

static void it_agrees_with_an_array(void **state)
{
	(void)state;
	struct map map = {0};
	uintptr_t model[KEYS] = {0};
	size_t count = 0;
	for (uint64_t step = 1; step <= STEPS; step++) {
		uint64_t random = hash_add(1, step), index = random % KEYS, key = index * hash_add(2, index);
		assert_int_equal(map_get(&map, key), model[index]);
		count -= model[index] != 0;
		if (random >> 63) {
			uintptr_t value = step;
			assert_true(map_swap(&map, key, &value));
			assert_int_equal(value, model[index]);
			model[index] = step;
			count++;
		} else {
			assert_int_equal(map_take(&map, key), model[index]);
			model[index] = 0;
		}
		assert_int_equal(map.count, count);
	}
	assert_in_range(map.capacity, 1, 4 * KEYS);
	free(map.entries);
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
		hashes[i] = hash_add(i / SIDE, i % SIDE);
	qsort(hashes, SIDE * SIDE, sizeof *hashes, compare_words);
	for (size_t i = 1; i < SIDE * SIDE; i++)
		assert_int_not_equal(hashes[i - 1], hashes[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_empty_map_holds_nothing),
		cmocka_unit_test(it_agrees_with_an_array),
		cmocka_unit_test(hashes_of_small_pairs_differ),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
