#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "runtime/core/system/clock.h"
#include "runtime/devices/common/device_clock.h"

static const uint64_t epoch = 1700000000000000000;

uint64_t clock_ticks_in(uint64_t ns)
{
	return 2 * ns;
}

static void starts_at_the_earliest_time(void **state)
{
	(void)state;
	struct device_clock clock = {0};
	device_clock_observe(&clock, epoch, 5000, 9000);
	assert_int_equal(device_clock_ticks(&clock, epoch), 5000);
	assert_int_equal(device_clock_ticks(&clock, epoch + 100), 5200);
	assert_int_equal(device_clock_ticks(&clock, epoch - 100), 4800);
	assert_int_equal(device_clock_ticks(&clock, epoch - 1000000), 0);
}

static void moves_only_as_far_as_a_bound_demands(void **state)
{
	(void)state;
	struct device_clock clock = {0};
	device_clock_observe(&clock, epoch, 5000, 9000);
	device_clock_observe(&clock, epoch + 1000, 6000, 8000);
	assert_int_equal(device_clock_ticks(&clock, epoch), 5000);
	device_clock_observe(&clock, epoch + 2000, 9300, 9900);
	assert_int_equal(device_clock_ticks(&clock, epoch), 5300);
	device_clock_observe(&clock, epoch + 3000, 0, 11200);
	assert_int_equal(device_clock_ticks(&clock, epoch), 5200);
}

/* An hour, with a device that gains or loses 100 parts in a million. */
static void follows_drift(void **state)
{
	(void)state;
	for (int64_t drift = -100000; drift <= 100000; drift += 200000) {
		struct device_clock clock = {0};
		for (int64_t second = 1; second <= 3600; second++) {
			uint64_t ticks = (uint64_t)second * 2000000000;
			uint64_t ns = epoch + (uint64_t)(second * (1000000000 + drift));
			device_clock_observe(&clock, ns, ticks - 2000, ticks + 2000);
			assert_in_range(device_clock_ticks(&clock, ns), ticks - 2000, ticks + 2000);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(starts_at_the_earliest_time),
		cmocka_unit_test(moves_only_as_far_as_a_bound_demands),
		cmocka_unit_test(follows_drift),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
