/* The parser of region strings, on random input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/code/description.h"
#include "test/harness/unit.h"

enum { ROUNDS = 50000, MAX_PIECES = 12, TEXT_BYTES = 512 };

static void compose(char *text, const char *const *pieces, size_t count, uint64_t *seed)
{
	*text = 0;
	for (uint64_t left = 1 + random_next(seed) % MAX_PIECES; left; left--)
		text = stpcpy(text, pieces[random_next(seed) % count]);
}

TEST(any_string_gives_a_name_or_a_type_or_a_fault)
{
	static const char *const pieces[] = {"*",
	                                     "**",
	                                     ":",
	                                     "=",
	                                     "7",
	                                     "99999999999",
	                                     " ",
	                                     "*regionType=",
	                                     "*sscl=",
	                                     "*escl=",
	                                     "*has",
	                                     "*userRegionName=",
	                                     "*criticalName=",
	                                     "a",
	                                     "\xff",
	                                     ":1:2"};
	uint64_t seed = 1;
	for (int round = 0; round < ROUNDS; round++) {
		char text[TEXT_BYTES];
		compose(text, pieces, sizeof pieces / sizeof *pieces, &seed);
		/* As from Fortran: no terminator, so the sanitizer sees a read past the end. */
		size_t length = strlen(text);
		char *exact = malloc(length);
		for (size_t i = 0; i < length; i++)
			exact[i] = text[i];
		struct region_description description;
		const char *fault = description_parse(&description, exact, length);
		assert_true(fault || *description.name || *description.type);
		assert_true(!fault || (!*description.file && !description.line));
		free(exact);
	}
}

TEST(names_and_paths_come_back_whole)
{
	static const char *const pieces[] = {"*", ":", "=", " ", "3", "x", "/", "\xc3\xb1", "sscl"};
	uint64_t seed = 2;
	for (int round = 0; round < ROUNDS; round++) {
		char name[TEXT_BYTES], file[TEXT_BYTES], text[4 * TEXT_BYTES];
		compose(name, pieces, sizeof pieces / sizeof *pieces, &seed);
		compose(file, pieces, sizeof pieces / sizeof *pieces, &seed);
		if (strstr(name, "*sscl=") || strstr(file, "*sscl="))
			continue;
		snprintf(text, sizeof text, "0*regionType=userRegion*sscl=%s:%d:9*userRegionName=%s**", file, round,
		         name);
		struct region_description description;
		assert_null(description_parse(&description, text, SIZE_MAX));
		assert_string_equal(description.name, name);
		assert_string_equal(description.file, file);
		assert_int_equal(description.line, round);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(any_string_gives_a_name_or_a_type_or_a_fault),
	                                   cmocka_unit_test(names_and_paths_come_back_whole)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
