#include "analyzer/analyses/compare/profile_json.h"

#ifdef WITH_JANSSON

#include <jansson.h>
#include <math.h>

#include "tools-common/intern.h"

static double number_of(const json_t *row, const char *key)
{
	const json_t *value = json_object_get(row, key);
	return json_is_number(value) ? json_number_value(value) : NAN;
}

static double amount_of(const json_t *row, const char *key)
{
	return fmax(0, number_of(row, key));
}

static const char *text_of(const json_t *row, const char *key)
{
	return json_string_value(json_object_get(row, key)) ?: "";
}

/* What a row adds to the run's start or end. The last rank to arrive spends the least time in MPI_Finalize. */
static const char *start_up_key(const struct run_entry *entry)
{
	if (entry->table != RUN_MPI)
		return NULL;
	return strcmp(entry->name, "MPI_Finalize") == 0                                              ? "rank_min_ns"
	       : g_strv_contains((const char *[]){"MPI_Init", "MPI_Init_thread", NULL}, entry->name) ? "rank_max_ns"
	                                                                                             : NULL;
}

/* A call path follows its parent, and has a depth of one more. */
static void read_rows(struct compared_run *run, bool whole, const json_t *rows, enum run_table table)
{
	g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);
		struct run_entry entry = run_entry_named(text_of(row, "name"), text_of(row, "location"));
		entry.table = table;
		entry.kind = intern_text(text_of(row, "kind"));
		entry.calls = number_of(row, "calls");
		entry.samples = amount_of(row, "samples");
		entry.time = amount_of(row, "rank_max_ns");
		if (!whole && start_up_key(&entry)) {
			run->runtime -= amount_of(row, start_up_key(&entry));
			continue;
		}
		guint depth = table == RUN_PATHS ? (guint)fmin(amount_of(row, "depth"), parents->len) : 0;
		uint32_t index = run_add(run, entry, depth ? g_array_index(parents, uint32_t, depth - 1) : NO_ITEM,
		                         amount_of(row, "thread_mean_ns"));
		g_array_append_val(g_array_set_size(parents, depth), index);
	}
}

static void read_profile(struct compared_run *run, bool whole, const json_t *profile)
{
	run->runtime = amount_of(profile, "duration_ns");
	run->ranks = (uint32_t)fmin(amount_of(profile, "ranks"), UINT32_MAX);
	for (size_t i = 0; i < RUN_EFFICIENCIES; i++)
		run->efficiencies[i] = number_of(json_object_get(profile, "efficiency"), run_efficiency_keys[i]);
	for (const struct run_section *section = run_sections; section->key; section++)
		read_rows(run, whole, json_object_get(profile, section->key), section->table);
	run_finish(run);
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
		read_profile(run, whole, profile);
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
