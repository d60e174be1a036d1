#include "base/array.h"
#include "base/heap.h"
#include "base/map.h"
#include "test/harness/unit.h"

enum { KEYS = 200 };

TEST(map_agrees_with_a_plain_table)
{
	struct keyed {
		struct map_key key;
		uint64_t value;
	};
	struct map map = MAP_OF(struct keyed, KEYS);
	uint64_t values[KEYS] = {0};
	for (uint64_t step = 1; step < 20000; step++) {
		uint64_t key = hash_word(1, step) % KEYS;
		values[key] = hash_word(2, step) % 3 ? step : 0;
		if (values[key])
			((struct keyed *)map_get(&map, key, 7))->value = step;
		else
			map_remove(&map, key, 7);
		size_t count = 0;
		for (key = 0; key < KEYS; key++) {
			const struct keyed *item = map_find(&map, key, 7);
			assert_int_equal(item ? item->value : 0, values[key]);
			count += item != NULL;
		}
		assert_int_equal(map.count, count);
	}
	map_clear(&map);
}

static bool is_less(uint64_t a, uint64_t b)
{
	return a < b;
}

TEST(heap_gives_the_least_first)
{
	ARRAY(uint64_t) heap = {0};
	assert_true(ARRAY_RESERVE(NULL, heap, KEYS));
	for (uint64_t i = 0; i < KEYS; i++) {
		uint64_t item = i * 37 % KEYS;
		HEAP_PUSH(heap, item, is_less);
	}
	for (uint64_t i = 0; i < KEYS; i++) {
		assert_int_equal(heap.items[0], i);
		HEAP_POP(heap, is_less);
	}
	assert_int_equal(heap.count, 0);
	free(heap.items);
}

static void *resize_up_to_100(void *context, void *memory, size_t bytes)
{
	(void)context;
	return bytes > 100 ? NULL : allocator_resize(NULL, memory, bytes);
}

TEST(array_survives_a_refused_allocation)
{
	const struct allocator small = {resize_up_to_100, NULL};
	struct bytes text = {0};
	assert_true(bytes_print(&small, &text, "%d", 42));
	assert_false(bytes_print(&small, &text, "%200d", 1));
	assert_int_equal(text.count, 2);
	assert_memory_equal(text.items, "42", 2);
	allocator_free(&small, text.items);

	ARRAY(uint64_t) numbers = {0};
	assert_false(ARRAY_RESERVE(NULL, numbers, SIZE_MAX / 4));
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(map_agrees_with_a_plain_table),
	                                   cmocka_unit_test(heap_gives_the_least_first),
	                                   cmocka_unit_test(array_survives_a_refused_allocation)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
