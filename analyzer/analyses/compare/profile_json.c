#include "analyzer/analyses/compare/profile_json.h"

#ifdef WITH_JANSSON

#include <jansson.h>
#include <math.h>

#include "analyzer/analyses/wording.h"
#include "tools-common/intern.h"

static const struct json_section {
	const char *key;
	enum run_table table;
} sections[] = {
	{"functions", RUN_CODE},
	{"sampled_functions", RUN_SAMPLED},
	{"kernels", RUN_DEVICES},
	{"transfers", RUN_DEVICES},
	{"mpi", RUN_MPI},
	{"accelerator_calls", RUN_OTHER_CALLS},
	{"other_calls", RUN_OTHER_CALLS},
	{"call_paths", RUN_PATHS},
	{"states", RUN_STATES},
};

static double number_of(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	return json_is_number(value) ? json_number_value(value) : NAN;
}

static double amount_of(const json_t *object, const char *key)
{
	return fmax(0, number_of(object, key));
}

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

/* OpenMP's regions have their lines in their names. */
static const char *identify(const struct run_entry *entry)
{
	g_autofree char *text = g_strjoin("\n", entry->kind, entry->name, entry->location, NULL);
	char *kept = text;
	for (const char *next = text; *next;) {
		size_t digits = *next == ':' ? strspn(next + 1, "0123456789") : 0;
		if (digits && !g_ascii_isalpha(next[1 + digits]) && next[1 + digits] != '_')
			next += 1 + digits;
		else
			*kept++ = *next++;
	}
	*kept = '\0';
	return intern_text(text);
}

static struct run_entry read_entry(const json_t *row, enum run_table table)
{
	struct run_entry entry = {table,
	                          intern_text(text_of(row, "kind")),
	                          intern_text(text_of(row, table == RUN_PATHS ? "path" : "name")),
	                          intern_text(text_of(row, "location")),
	                          .calls = number_of(row, "calls"),
	                          .samples = amount_of(row, "samples"),
	                          .time = amount_of(row, "rank_max_ns")};
	const char *colon = strrchr(entry.location, ':');
	entry.line = colon ? g_ascii_strtoull(colon + 1, NULL, 10) : 0;
	entry.identity = identify(&entry);
	return entry;
}

/* Samples divide the time of a thread's own work. */
static void time_samples(const json_t *profile, GArray *entries)
{
	double samples = 0, work = 0;
	size_t index;
	const json_t *row;
	json_array_foreach (json_object_get(profile, "states"), index, row)
		work = strcmp(text_of(row, "name"), "Running") == 0 ? amount_of(row, "thread_mean_ns") : work;
	for (guint i = 0; i < entries->len; i++)
		samples += g_array_index(entries, struct run_entry, i).samples;
	for (guint i = entries->len; i--;) {
		struct run_entry *entry = &g_array_index(entries, struct run_entry, i);
		if (entry->samples > 0)
			entry->time = entry->samples / samples * work;
		else if (entry->table == RUN_SAMPLED)
			g_array_remove_index_fast(entries, i);
	}
}

static bool is_start_up(const struct run_entry *entry)
{
	return entry->table == RUN_MPI &&
	       g_strv_contains((const char *[]){"MPI_Init", "MPI_Init_thread", "MPI_Finalize", NULL}, entry->name);
}

static void read_tables(const json_t *profile, bool whole, struct compared_run *run)
{
	run->entries = g_array_new(FALSE, FALSE, sizeof(struct run_entry));
	for (const struct json_section *section = sections; section < sections + G_N_ELEMENTS(sections); section++) {
		size_t index;
		const json_t *row;
		json_array_foreach (json_object_get(profile, section->key), index, row) {
			struct run_entry entry = read_entry(row, section->table);
			/* The last rank to arrive spends the least time there. */
			if (!whole && is_start_up(&entry))
				run->runtime -= amount_of(row, strcmp(entry.name, "MPI_Finalize") ? "rank_max_ns"
				                                                                  : "rank_min_ns");
			else if (entry.table != RUN_PATHS || amount_of(row, "depth") > 0)
				g_array_append_val(run->entries, entry);
		}
	}
	time_samples(profile, run->entries);
}

bool profile_json_read(const char *text, size_t size, bool whole, struct compared_run *run)
{
	static const char mark[] = "\xef\xbb\xbf";
	size_t skipped = size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
	json_error_t error;
	json_t *profile = json_loadb(text + skipped, size - skipped, JSON_DECODE_INT_AS_REAL, &error);
	run->runtime = number_of(profile, "duration_ns");
	bool is_profile = run->runtime >= 0 && json_is_array(json_object_get(profile, "states"));
	if (!profile)
		tool_say("%s:%d: not JSON in UTF-8: %s.", run->path, error.line, error.text);
	else if (!is_profile)
		tool_say("%s is not a profile; TRACECC_MODE=profile and `traceprv profile --format json` write one.",
		         run->path);
	if (is_profile) {
		run->ranks = (uint32_t)fmin(amount_of(profile, "ranks"), UINT32_MAX);
		run->threads = (uint32_t)fmin(amount_of(profile, "threads"), UINT32_MAX);
		for (size_t i = 0; i < RUN_EFFICIENCIES; i++)
			run->efficiencies[i] =
				number_of(json_object_get(profile, "efficiency"), run_efficiency_keys[i]);
		read_tables(profile, whole, run);
	}
	json_decref(profile);
	return is_profile;
}

#else

bool profile_json_read(G_GNUC_UNUSED const char *text, G_GNUC_UNUSED size_t size, G_GNUC_UNUSED bool whole,
                       G_GNUC_UNUSED struct compared_run *run)
{
	tool_exit(EXIT_FAILURE, "this Tracecc was built without Jansson, which compare needs.");
}

#endif
