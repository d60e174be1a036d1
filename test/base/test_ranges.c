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

static void windows(void **state)
{
	(void)state;
	struct recording_window window;
	assert_true(ranges_parse_window("1.5s-2min", &window));
	assert_int_equal(window.kind, WINDOW_TIMES);
	assert_int_equal(window.ranges.items[0].first, 1500000000);
	assert_int_equal(window.ranges.items[0].last, 120000000000);
	assert_true(ranges_parse_window("region:a::b c:7", &window));
	assert_string_equal(window.name, "a::b c");
	assert_true(ranges_parse_window("file:/a b/go\r", &window));

	const char *wrong[] = {"10s", "10-20", "2s-1s", "file:", "region:a", "region::1", "region:a:", "pause"};
	for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
		assert_false(ranges_parse_window(wrong[i], &window));
	assert_string_equal(window.name, "/a b/go");
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_hold_both_ends),
	                                   cmocka_unit_test(wrong_ranks_change_nothing), cmocka_unit_test(windows)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
