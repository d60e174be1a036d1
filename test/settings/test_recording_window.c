#include "settings/recording_window.h"
#include "test/harness/unit.h"

TEST(parses_each_form)
{
	struct recording_window window;
	assert_true(recording_window_parse("1.5s-2min", &window));
	assert_int_equal(window.kind, WINDOW_TIMES);
	assert_int_equal(window.ranges.items[0].first, 1500000000);
	assert_int_equal(window.ranges.items[0].last, 120000000000);
	assert_true(recording_window_parse("region:a::b c:7", &window));
	assert_string_equal(window.name, "a::b c");
	assert_true(recording_window_parse("file:/a b/go\r", &window));

	const char *wrong[] = {"10s", "10-20", "2s-1s", "file:", "region:a", "region::1", "region:a:", "pause"};
	for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
		assert_false(recording_window_parse(wrong[i], &window));
	assert_string_equal(window.name, "/a b/go");
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(parses_each_form)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
