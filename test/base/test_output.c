#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/json.h"
#include "base/system/file.h"
#include "test/harness/unit.h"

TEST(json_places_its_commas)
{
	char *text;
	size_t size;
	struct json json = {open_memstream(&text, &size), .is_spaced = true};
	json_begin(&json, NULL, '{');
	json_begin(&json, "none", '[');
	json_end(&json, ']');
	json.space = "\n";
	json_begin(&json, "some", '[');
	json_text(&json, NULL, "a\"");
	json_text(&json, NULL, NULL);
	json_end(&json, ']');
	json_end(&json, '}');
	fclose(json.file);
	assert_string_equal(text, "{\"none\": [],\n\"some\": [\"a\\\"\", null]}");
	free(text);
}

TEST(a_failed_write_leaves_no_file)
{
	assert_int_equal(publish_write("failed.part", "x", 1), 0);
	assert_int_equal(publish_rename("failed.part", "failed", ENOSPC), ENOSPC);
	assert_true(access("failed.part", F_OK) != 0 && access("failed", F_OK) != 0);
	assert_int_equal(publish_bytes("whole", "x", 1), 0);
	assert_true(access("whole.part", F_OK) != 0 && unlink("whole") == 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(json_places_its_commas),

	                                   cmocka_unit_test(a_failed_write_leaves_no_file)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
