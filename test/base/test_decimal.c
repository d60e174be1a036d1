#include <inttypes.h>
#include <stdio.h>

#include "base/decimal.h"
#include "test/harness/unit.h"

static void check(int64_t number)
{
	char expected[32], got[32];
	snprintf(expected, sizeof expected, "%" PRId64, number);
	*decimal_signed(got, number) = '\0';
	assert_string_equal(got, expected);
}

TEST(edges_of_each_length)
{
	check(INT64_MIN);
	check(INT64_MAX);
	for (int64_t power = 1;; power *= 10) {
		for (int64_t near = -2; near <= 2; near++) {
			check(power + near);
			check(-power + near);
		}
		if (power > INT64_MAX / 10)
			break;
	}
}

TEST(numbers_of_every_size)
{
	uint64_t seed = 1;
	for (int64_t number = 0; number < 100000; number++) {
		check(number * 1001);
		check((int64_t)(random_next(&seed) >> number % 64));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(edges_of_each_length),
	                                   cmocka_unit_test(numbers_of_every_size)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
