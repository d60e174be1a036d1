#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "base/ranges.h"

static void ranks_hold_both_ends(void **state)
{
	(void)state;
	struct ranges ranks;
	assert_true(ranges_parse_ranks(" 1 - 2, 5,8-\r", &ranks));
	const char *held = "-++--+--++";
	for (uint64_t rank = 0; held[rank]; rank++)
		assert_int_equal(ranges_hold(&ranks, rank), held[rank] == '+');
	assert_int_equal(ranges_next_edge(&ranks, 0), 1);
	assert_int_equal(ranges_next_edge(&ranks, 2), 3);
	assert_int_equal(ranges_next_edge(&ranks, 5), 6);
	assert_int_equal(ranges_next_edge(&ranks, 8), UINT64_MAX);
}

static void wrong_ranks_change_nothing(void **state)
{
	(void)state;
	char many[2 * MOST_RANGES + 2] = "0";
	for (size_t i = 0; i < MOST_RANGES; i++)
		memcpy(many + 1 + 2 * i, ",0", sizeof ",0");
	const char *wrong[] = {"", "-", "1,", ",1", "3-1", "1-2-3", "1 2", "a", "1.5", "99999999999999999999", many};
	struct ranges ranks;
	assert_true(ranges_parse_ranks("ALL", &ranks));
	for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
		assert_false(ranges_parse_ranks(wrong[i], &ranks));
		assert_true(ranges_hold(&ranks, 123456));
	}
}

static void closed_ranges_keep_within_bounds(void **state)
{
	(void)state;
	struct range range;
	const char *list = "0-63, 128";
	assert_true(range_parse_next(&list, 0, 128, &range) && range.first == 0 && range.last == 63);
	assert_true(range_parse_next(&list, 0, 128, &range) && range.first == 128 && range.last == 128);
	assert_null(list);
	const char *wrong[] = {"", "0", "10", "3-", " -3", "1,2", "1,", "3-2"};
	for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
		assert_false(range_parse(wrong[i], 1, 9, &range));
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_hold_both_ends),
	                                   cmocka_unit_test(wrong_ranks_change_nothing),
	                                   cmocka_unit_test(closed_ranges_keep_within_bounds)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
