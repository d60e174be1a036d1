/* The table of event types and its cache. */
#include "events/types.h"
#include "test/harness/unit.h"

static void a_single_type_comes_before_the_range_around_it(void **state)
{
	(void)state;
	assert_int_equal(type_traits(TYPE_HEAP_USED).family, FAMILY_RUSAGE);
	assert_int_equal(type_role(TYPE_HEAP_USED + 1), ROLE_UNCORE_COUNTER);
	assert_int_equal(type_traits(TYPE_USER_FUNCTION).family, FAMILY_REGION);
	assert_int_equal(type_traits(TYPE_USER_FUNCTION + 500).family, FAMILY_OPENMP);
	assert_null(type_row(TYPE_USER_FUNCTION + 500)->label);
}

static void other_types_have_no_meaning(void **state)
{
	(void)state;
	static const uint32_t types[] = {0, 1, FIRST_OWN_TYPE - 1, 90000000, UINT32_MAX};
	for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
		struct type_traits traits = type_traits(types[i]);
		assert_true(traits.family == FAMILY_NONE && traits.nesting == NESTING_FLAT && traits.role == ROLE_NONE);
	}
}

static void the_cache_agrees_with_the_table_despite_collisions(void **state)
{
	(void)state;
	for (uint32_t million = 29; million < 82; million++) {
		for (uint32_t type = million * 1000000; type < million * 1000000 + 4000; type++) {
			struct type_traits miss = type_traits(type), hit = type_traits(type);
			assert_memory_equal(&miss, &type_row(type)->traits, sizeof miss);
			assert_memory_equal(&hit, &miss, sizeof miss);
		}
	}
}

/* Readers keep a frame open until a 0, and close its line with it. */
static void a_frame_lasts_and_its_line_nests_with_it(void **state)
{
	(void)state;
	static const uint32_t types[] = {
#define EVENT_TYPE(name, number, ...) number,
#include "events/types.def"
	};
	for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
		const struct type_row *row = type_row(types[i]);
		if (!role_is_frame(row->traits.role))
			continue;
		assert_true(row->traits.nesting == NESTING_FLAT || type_nests(types[i]));
		assert_non_null(row->zero_label);
		if (row->line_type) {
			assert_int_equal(type_role(row->line_type), ROLE_LINE);
			assert_int_equal(type_nests(row->line_type), type_nests(types[i]));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(a_single_type_comes_before_the_range_around_it),
	                                   cmocka_unit_test(other_types_have_no_meaning),
	                                   cmocka_unit_test(the_cache_agrees_with_the_table_despite_collisions),
	                                   cmocka_unit_test(a_frame_lasts_and_its_line_nests_with_it)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
