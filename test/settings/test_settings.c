#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"
#include "settings/settings.h"
#include "test/harness/unit.h"

static struct settings settings;
static char complaint[1024];

static void remember(const char *message)
{
	snprintf(complaint, sizeof complaint, "%s", message);
}

static void read_with(const char *name, const char *value)
{
	clearenv();
	setenv(name, value, 1);
	*complaint = '\0';
	settings_read(&settings, remember);
}

TEST(sizes_and_times)
{
	const struct {
		bool (*parse)(const char *text, uint64_t *result);
		const char *text;
		uint64_t value;
	} good[] = {{units_parse_size, "2MB", 2000000},
	            {units_parse_size, " 1.5 gib\r", 3ULL << 29},
	            {units_parse_size, "0", 0},
	            {units_parse_size, "10G", 10000000000},
	            {units_parse_time, "100us", 100000},
	            {units_parse_time, ".5s", 500000000},
	            {units_parse_time, "2min", 120000000000}};
	uint64_t value;
	for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
		assert_true(good[i].parse(good[i].text, &value));
		assert_int_equal(value, good[i].value);
	}
	const char *const bad[] = {"",        "12",    "MB",    "-1MB",          "1,5MB",
	                           "1.2.3MB", "1MB 2", "1e3MB", "99999999999TB", "1ms"};
	for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
		assert_false(units_parse_size(bad[i], &value));
	assert_false(units_parse_time("5m", &value));
}

TEST(printing)
{
	assert_string_equal(units_size(999).text, "999 B");
	assert_string_equal(units_size(41234567).text, "41.2 MB");
	assert_string_equal(units_time(1500000000).text, "1.50 s");
	assert_string_equal(units_time(7200000000000).text, "7200 s");
}

TEST(lists_replace_and_changes_amend)
{
	read_with("TRACECC_RECORD", "user, MPI");
	assert_int_equal(settings.record, RECORD_USER | RECORD_MPI);
	read_with("TRACECC_RECORD", "-openmp");
	assert_int_equal(settings.record, RECORD_USER | RECORD_MPI | RECORD_OPENCL | RECORD_OPENACC);
	assert_string_equal(complaint, "");
	read_with("TRACECC_RECORD", "mpi,opnemp");
	assert_int_equal(settings.record, RECORD_USER | RECORD_MPI | RECORD_OPENMP | RECORD_OPENCL | RECORD_OPENACC);
	assert_non_null(strstr(complaint, "mpi,openmp,user"));
}

TEST(values_from_a_script_with_crlf)
{
	read_with("TRACECC_OUTPUT", "x.prv\r");
	assert_string_equal(settings.output, "x.prv");
	read_with("TRACECC_MERGE", "No\r");
	assert_false(settings.merge);
}

TEST(only_near_misses_are_taken_for_mistakes)
{
	read_with("TRACECC_MAXSIZE", "1MB");
	assert_non_null(strstr(complaint, "did you mean TRACECC_MAX_SIZE?"));
	read_with("TRACECC_PREFIX", "/opt");
	assert_string_equal(complaint, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_and_times),
		cmocka_unit_test(printing),
		cmocka_unit_test(lists_replace_and_changes_amend),
		cmocka_unit_test(values_from_a_script_with_crlf),
		cmocka_unit_test(only_near_misses_are_taken_for_mistakes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
