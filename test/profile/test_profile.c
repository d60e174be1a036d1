/* The profile library as the runtime uses it: numbers that differ between processes, and profiles that are combined. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "events/types.h"
#include "profile/task.h"

static const char *label_type(void *context, uint32_t type)
{
	(void)context, (void)type;
	return NULL;
}

/* The context is what the rank adds to its numbers. */
static const char *label_value(void *context, uint32_t type, int64_t value)
{
	(void)type;
	return value - *(const int64_t *)context == 1 ? "outer" : "inner";
}

/* outer lasts 1000 ns, of which inner has 100 on rank 0, 200 on rank 1, and so on. */
static void add_rank(struct profile *profile, uint32_t rank)
{
	int64_t offset = 10 * (int64_t)rank;
	struct profile_row *row = profile_row_new(NULL, 5000, NULL);
	profile_row_state(row, 5000, STATE_RUNNING);
	profile_row_enter(row, 5000, TYPE_USER_FUNCTION, offset + 1, 0);
	profile_row_enter(row, 5100, TYPE_USER_FUNCTION, offset + 2, 0);
	profile_row_leave(row, 5200 + 100 * rank, TYPE_USER_FUNCTION, offset + 2);
	profile_row_end(row, 6000);
	profile_task_add(profile, rank, &row, 1, &(struct profile_labels){label_type, label_value, .context = &offset});
	profile_add_note(profile, "the same on every rank");
	profile_row_free(row);
}

static char *written(struct profile *profile, enum format format)
{
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);
	assert_true(profile_write(profile, format, PROFILE_USUAL_LINES, file));
	fclose(file);
	profile_free(profile);
	return text;
}

static void *packed_rank(uint32_t rank, size_t *size)
{
	struct profile *profile = profile_new(NULL);
	add_rank(profile, rank);
	void *packed = profile_pack(profile, 0, size);
	profile_free(profile);
	return packed;
}

static void combining_in_any_order_equals_adding(void **state)
{
	(void)state;
	struct profile *added = profile_new(NULL), *combined = profile_new(NULL);
	for (uint32_t rank = 0; rank < 3; rank++) {
		size_t size;
		void *packed = packed_rank(2 - rank, &size);
		assert_true(profile_combine(combined, packed, size));
		free(packed);
		add_rank(added, rank);
	}
	char *expected = written(added, FORMAT_JSON), *actual = written(combined, FORMAT_JSON);
	assert_string_equal(actual, expected);
	assert_non_null(strstr(actual, "\"rank_min_ns\": 100, \"rank_mean_ns\": 200, \"rank_max_ns\": 300, "
	                               "\"rank_imbalance\": 0.333333, \"slowest_rank\": 2"));
	free(expected);
	free(actual);
}

static void damaged_bytes_are_refused_or_harmless(void **state)
{
	(void)state;
	size_t size;
	unsigned char *packed = packed_rank(0, &size);
	for (size_t i = 0; i < size; i++) {
		struct profile *profile = profile_new(NULL);
		assert_false(profile_combine(profile, packed, i));
		packed[i] ^= 0x85;
		profile_combine(profile, packed, size);
		packed[i] ^= 0x85;
		char *text = written(profile, FORMAT_TEXT);
		assert_non_null(strstr(text, "incomplete"));
		free(text);
	}
	free(packed);
}

static void endless_paths_take_bounded_room(void **state)
{
	(void)state;
	struct profile_row *row = profile_row_new(NULL, 0, NULL);
	uint64_t time = 0;
	for (unsigned path = 0; path < 1 << 15; path++) {
		for (unsigned level = 0; level < 15; level++)
			profile_row_enter(row, time++, TYPE_USER_FUNCTION, 1 + (path >> level & 1), 0);
		for (unsigned level = 0; level < 15; level++)
			profile_row_leave(row, time++, TYPE_USER_FUNCTION, 0);
	}
	profile_row_end(row, time);

	struct profile *profile = profile_new(NULL);
	profile_task_add(profile, 0, &row, 1,
	                 &(struct profile_labels){label_type, label_value, .context = &(int64_t){0}});
	profile_row_free(row);
	size_t size;
	free(profile_pack(profile, 0, &size));
	assert_in_range(size, 1, 2 << 20);
	char *text = written(profile, FORMAT_TEXT);
	assert_non_null(strstr(text, "245760")); /* every call of each function */
	assert_non_null(strstr(text, "too deep or too many"));
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(combining_in_any_order_equals_adding),
		cmocka_unit_test(damaged_bytes_are_refused_or_harmless),
		cmocka_unit_test(endless_paths_take_bounded_room),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
