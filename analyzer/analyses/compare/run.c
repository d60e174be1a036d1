#include "analyzer/analyses/compare/run.h"

#include <math.h>

#include "tools-common/intern.h"

static const struct compared_section {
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

struct table run_empty_table(void)
{
	static const struct column columns[] = {{.key = "duration_ns"},  {.key = "ranks"},
	                                        {.key = "threads"},      {.key = "parallel_efficiency"},
	                                        {.key = "load_balance"}, {.key = "communication_efficiency"},
	                                        {.key = "kind"},         {.key = "name"},
	                                        {.key = "location"},     {.key = "path"},
	                                        {.key = "depth"},        {.key = "calls"},
	                                        {.key = "samples"},      {.key = "rank_min_ns"},
	                                        {.key = "rank_max_ns"},  {.key = "thread_mean_ns"}};
	return TABLE_OF(columns);
}

static double amount_of(const struct table *table, size_t row, const char *key)
{
	return fmax(0, table_get_number(table, row, key));
}

static const char *text_of(const struct table *table, size_t row, const char *key)
{
	return intern_text(table_get_text(table, row, key) ?: "");
}

/* OpenMP's regions have their lines in their names. Call paths add up to megabytes, for which a GRegex is too slow. */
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

static struct run_entry read_entry(const struct table *table, size_t row, enum run_table kind)
{
	struct run_entry entry = {kind,
	                          text_of(table, row, "kind"),
	                          text_of(table, row, kind == RUN_PATHS ? "path" : "name"),
	                          text_of(table, row, "location"),
	                          .calls = table_get_number(table, row, "calls"),
	                          .samples = amount_of(table, row, "samples"),
	                          .time = amount_of(table, row, "rank_max_ns")};
	const char *colon = strrchr(entry.location, ':');
	entry.line = colon ? g_ascii_strtoull(colon + 1, NULL, 10) : 0;
	entry.identity = identify(&entry);
	return entry;
}

/* Samples divide the time of a thread's own work. */
static void time_samples(GArray *entries, double work)
{
	double samples = 0;
	for (guint i = 0; i < entries->len; i++)
		samples += g_array_index(entries, struct run_entry, i).samples;
	for (guint i = 0; i < entries->len; i++) {
		struct run_entry *entry = &g_array_index(entries, struct run_entry, i);
		if (entry->samples > 0)
			entry->time = entry->samples / samples * work;
	}
}

static bool is_start_up(const struct run_entry *entry)
{
	return entry->table == RUN_MPI &&
	       g_strv_contains((const char *[]){"MPI_Init", "MPI_Init_thread", "MPI_Finalize", NULL}, entry->name);
}

/* Returns a thread's mean time in the state Running, if the table has it. */
static double take_entries(struct compared_run *run, bool whole, const struct table *table, enum run_table kind)
{
	double work = 0;
	for (size_t row = 0; row < table_height(table); row++) {
		struct run_entry entry = read_entry(table, row, kind);
		if (kind == RUN_STATES && strcmp(entry.name, "Running") == 0)
			work = amount_of(table, row, "thread_mean_ns");
		/* The last rank to arrive spends the least time there. */
		if (!whole && is_start_up(&entry))
			run->runtime -= amount_of(table, row,
			                          strcmp(entry.name, "MPI_Finalize") ? "rank_max_ns" : "rank_min_ns");
		else if (kind == RUN_PATHS ? amount_of(table, row, "depth") > 0
		                           : kind != RUN_SAMPLED || entry.samples > 0)
			g_array_append_val(run->entries, entry);
	}
	return work;
}

void run_read(struct compared_run *run, bool whole, run_table_source *table_of, const void *profile)
{
	struct table table = table_of(profile, NULL);
	run->runtime = amount_of(&table, 0, "duration_ns");
	run->ranks = (uint32_t)fmin(amount_of(&table, 0, "ranks"), UINT32_MAX);
	run->threads = (uint32_t)fmin(amount_of(&table, 0, "threads"), UINT32_MAX);
	table_clear(&table);

	table = table_of(profile, "efficiency");
	for (size_t i = 0; i < RUN_EFFICIENCIES; i++)
		run->efficiencies[i] = table_get_number(&table, 0, run_efficiency_keys[i]);
	table_clear(&table);

	double work = 0;
	run->entries = g_array_new(FALSE, FALSE, sizeof(struct run_entry));
	for (const struct compared_section *section = sections; section < sections + G_N_ELEMENTS(sections);
	     section++) {
		table = table_of(profile, section->key);
		work += take_entries(run, whole, &table, section->table);
		table_clear(&table);
	}
	time_samples(run->entries, work);
}
