#include "analyzer/analyses/compare/run.h"

#include "base/hash.h"
#include "tools-common/intern.h"

const struct run_section run_sections[] = {
	{"functions", RUN_CODE},
	{"sampled_functions", RUN_SAMPLED},
	{"kernels", RUN_DEVICES},
	{"transfers", RUN_DEVICES},
	{"mpi", RUN_MPI},
	{"accelerator_calls", RUN_OTHER_CALLS},
	{"other_calls", RUN_OTHER_CALLS},
	{"call_paths", RUN_PATHS},
	{"states", RUN_STATES},
	{0},
};

/* OpenMP's regions have their lines in their names too. */
static uint64_t hash_without_lines(const char *text)
{
	uint64_t hash = 0;
	for (const char *colon; (colon = strchr(text, ':'));) {
		const char *end = colon + 1 + strspn(colon + 1, "0123456789");
		bool is_line = end > colon + 1 && !g_ascii_isalpha(*end) && *end != '_';
		hash = hash_bytes(hash, text, (size_t)((is_line ? colon : end) - text));
		text = end;
	}
	return hash_text(hash, text);
}

struct run_entry run_entry_named(const char *name, const char *location)
{
	const char *colon = strrchr(location, ':');
	return (struct run_entry){.name = intern_text(name),
	                          .location = intern_text(location),
	                          .line = colon ? g_ascii_strtoull(colon + 1, NULL, 10) : 0,
	                          .names = hash_text(0, name),
	                          .bare_names = hash_without_lines(name),
	                          .file = hash_without_lines(location)};
}

const char *run_entry_title(const struct run_entry *entry)
{
	g_autoptr(GString) title = g_string_new(entry->name);
	while (entry->up) {
		entry -= entry->up;
		g_string_prepend(g_string_prepend(title, " > "), entry->name);
	}
	return intern_text(title->str);
}

struct compared_run run_new(const char *path, size_t room)
{
	return (struct compared_run){intern_text(path),
	                             .entries = g_array_sized_new(FALSE, FALSE, sizeof(struct run_entry), (guint)room)};
}

uint32_t run_add(struct compared_run *run, struct run_entry entry, uint32_t parent, double thread_mean)
{
	if (parent != NO_ITEM) {
		const struct run_entry *around = &g_array_index(run->entries, struct run_entry, parent);
		entry.up = run->entries->len - parent;
		entry.names = hash_word(hash_word(0, around->names), entry.names);
		entry.bare_names = hash_word(hash_word(0, around->bare_names), entry.bare_names);
	}
	if (entry.table == RUN_STATES && strcmp(entry.name, "Running") == 0)
		run->work = thread_mean;
	return g_array_append_val(run->entries, entry)->len - 1;
}

/* Samples divide the time of a thread's own work. */
void run_finish(struct compared_run *run)
{
	double samples = 0;
	for (guint i = 0; i < run->entries->len; i++)
		samples += g_array_index(run->entries, struct run_entry, i).samples;
	for (guint i = 0; i < run->entries->len; i++) {
		struct run_entry *entry = &g_array_index(run->entries, struct run_entry, i);
		if (entry->samples > 0)
			entry->time = entry->samples / samples * run->work;
	}
}
