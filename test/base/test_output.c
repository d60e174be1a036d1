#include <errno.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/json.h"
#include "base/system/publish.h"
#include "test/harness/unit.h"
#include "tools-common/gzip_stream.h"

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

TEST(gzip_members_hold_the_whole_text)
{
	enum { LINES = 400000, LINE = 8, BYTES = LINES * LINE };
	static char plain[BYTES];
	for (size_t lines = 0; lines <= LINES; lines += LINES) {
		char *packed;
		size_t size, done = 0;
		FILE *file = gzip_stream(open_memstream(&packed, &size));
		for (size_t i = 0; i < lines; i++)
			fprintf(file, "%07zu\n", i);
		assert_int_equal(fclose(file), 0);
		assert_true(size > 0);

		struct libdeflate_decompressor *reader = libdeflate_alloc_decompressor();
		for (size_t at = 0, read, written; at < size; at += read, done += written)
			assert_int_equal(libdeflate_gzip_decompress_ex(reader, packed + at, size - at, plain + done,
			                                               BYTES - done, &read, &written),
			                 0);
		assert_int_equal(done, lines * LINE);
		libdeflate_free_decompressor(reader);
		free(packed);
	}
	assert_memory_equal(plain + BYTES - LINE, "0399999\n", LINE);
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
	                                   cmocka_unit_test(gzip_members_hold_the_whole_text),
	                                   cmocka_unit_test(a_failed_write_leaves_no_file)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
