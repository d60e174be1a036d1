/* Counters that miss some of a thread's time, and readings without a system call from a constructed page. */
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "runtime/counters/meter.h"
#include "test/runtime/programs/work.h"

static struct perf_event_mmap_page page;
static uint64_t register_value;
static int interruptions;

static uint64_t read_register(uint32_t index)
{
	assert_int_equal(index, 2);
	if (interruptions-- > 0) {
		page.lock += 2;
		page.offset += 1000;
	}
	return register_value;
}

static void test_a_register_is_signed_and_added_to_the_offset(void **state)
{
	(void)state;
	long long count = 0, missed = 0;
	page = (struct perf_event_mmap_page){
		.index = 3, .offset = 500, .time_enabled = 90, .time_running = 70, .pmc_width = 48};
	assert_false(user_read(&page, read_register, &count, &missed));

	page.cap_user_rdpmc = 1;
	register_value = (UINT64_C(1) << 48) - 20;
	assert_true(user_read(&page, read_register, &count, &missed));
	assert_int_equal(count, 480);
	assert_int_equal(missed, 20);

	register_value = 7;
	interruptions = 2;
	assert_true(user_read(&page, read_register, &count, &missed));
	assert_int_equal(count, 2507);

	page.index = 0;
	assert_false(user_read(&page, read_register, &count, &missed));
}

static void work_on(size_t cpu)
{
	cpu_set_t set;
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	assert_int_equal(sched_setaffinity(0, sizeof set, &set), 0);
	BURN_MS(10);
}

/* An event that is bound to one CPU behaves as one of a hybrid CPU does on the other kind of core. */
static void test_time_on_another_core_is_missed(void **state)
{
	(void)state;
	cpu_set_t allowed;
	size_t cpus[2], found = 0;
	sched_getaffinity(0, sizeof allowed, &allowed);
	for (size_t cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
		if (CPU_ISSET(cpu, &allowed))
			cpus[found++] = cpu;
	struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
	                                .size = sizeof event,
	                                .config = PERF_COUNT_SW_PAGE_FAULTS,
	                                .read_format = METER_READ_FORMAT,
	                                .pinned = 1,
	                                .exclude_kernel = 1};
	struct meter meter = {.fd_count = 1};
	if (found < 2 || (meter.fds[0] = (int)syscall(SYS_perf_event_open, &event, 0, (int)cpus[0], -1, 0)) < 0) {
		skip();
		return;
	}

	struct counter_values first = {0}, second = {0}, third = {0};
	work_on(cpus[0]);
	assert_true(meter_read_kernel(&meter, &first));
	touch_pages(100);
	work_on(cpus[0]);
	assert_true(meter_read_kernel(&meter, &second));
	work_on(cpus[1]);
	assert_true(meter_read_kernel(&meter, &third));
	assert_false(meter_has_missed(&first, &second));
	assert_true(second.values[0] >= first.values[0] + 100);
	assert_true(meter_has_missed(&second, &third));
	close(meter.fds[0]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_register_is_signed_and_added_to_the_offset),
	                                   cmocka_unit_test(test_time_on_another_core_is_missed)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
