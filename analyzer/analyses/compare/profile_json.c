#include "analyzer/analyses/compare/profile_json.h"

#ifdef WITH_JANSSON

#include <jansson.h>

static void add_row(struct table *table, const json_t *object)
{
	for (const struct column *column = table->columns; column < table->columns + table->width; column++) {
		const json_t *value = json_object_get(object, column->key);
		if (json_is_number(value))
			table_real(table, json_number_value(value));
		else
			table_text(table, json_string_value(value));
	}
}

static struct table read_table(const void *profile, const char *key)
{
	struct table table = run_empty_table();
	const json_t *value = key ? json_object_get(profile, key) : profile;
	if (json_is_object(value))
		add_row(&table, value);
	for (size_t i = 0; i < json_array_size(value); i++)
		add_row(&table, json_array_get(value, i));
	return table;
}

bool profile_json_read(const char *text, size_t size, bool whole, struct compared_run *run)
{
	static const char mark[] = "\xef\xbb\xbf";
	size_t skipped = size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
	json_error_t error;
	json_t *profile = json_loadb(text + skipped, size - skipped, JSON_DECODE_INT_AS_REAL, &error);
	const json_t *duration = json_object_get(profile, "duration_ns");
	bool is_profile = json_is_number(duration) && json_number_value(duration) >= 0 &&
	                  json_is_array(json_object_get(profile, "states"));
	if (!profile)
		tool_say("%s:%d: not JSON in UTF-8: %s.", run->path, error.line, error.text);
	else if (!is_profile)
		tool_say("%s is not a profile; TRACECC_MODE=profile and `traceprv profile --format json` write one.",
		         run->path);
	if (is_profile)
		run_read(run, whole, read_table, profile);
	json_decref(profile);
	return is_profile;
}

#else

bool profile_json_read(G_GNUC_UNUSED const char *text, G_GNUC_UNUSED size_t size, G_GNUC_UNUSED bool whole,
                       G_GNUC_UNUSED struct compared_run *run)
{
	tool_exit(EXIT_FAILURE, "this Tracecc was built without Jansson, which it needs to read a profile.");
}

#endif
