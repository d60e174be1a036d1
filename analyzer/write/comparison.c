#include "analyzer/write/comparison.h"

#include "analyzer/analyses/wording.h"
#include "analyzer/write/paragraph.h"
#include "base/json.h"
#include "base/text.h"

#define LEAST_STEADY_CHANGE 0.02

static const struct {
	const char *key, *title;
} tables[RUN_TABLES] = {
	[RUN_CODE] = {"functions", "Functions and regions (exclusive time of the slowest rank)"},
	[RUN_SAMPLED] = {"sampled_functions", "Sampled functions (a thread's mean)"},
	[RUN_DEVICES] = {"devices", "Kernels and transfers"},
	[RUN_MPI] = {"mpi", "MPI calls (slowest rank, waiting included)"},
	[RUN_OTHER_CALLS] = {"other_calls", "Other calls and constructs"},
	[RUN_PATHS] = {"call_paths", "Call paths (inclusive time)"},
	[RUN_STATES] = {"states", "States"},
};

static const struct column entry_columns[] = {
	{"kind", NULL, UNIT_NONE},          {"name", NULL, UNIT_NONE},        {"location", NULL, UNIT_NONE},
	{"before_ns", "Before", UNIT_TIME}, {"after_ns", "After", UNIT_TIME}, {"change_ns", "Change", UNIT_TIME_CHANGE},
	{"change", "", UNIT_CHANGE},        {"noise_ns", NULL, UNIT_TIME},    {"status", "Status", UNIT_NONE},
	{"calls_before", NULL, UNIT_TIME},  {"calls_after", NULL, UNIT_TIME}, {NULL, "Calls", UNIT_NONE},
	{NULL, "Name", UNIT_NONE},
};

static const char *status_of(const struct compared_figure *figure, const char *rises, const char *falls)
{
	return figure_change(figure) == 0  ? "same"
	       : figure_is_noise(figure)   ? "noise"
	       : figure_change(figure) > 0 ? rises
	                                   : falls;
}

static const char *name_of(const struct compared_entry *entry)
{
	const struct run_entry *latest = compared_entry_latest(entry);
	return latest->table == RUN_PATHS ? run_entry_title(latest) : wording_place(latest->name, latest->location);
}

static void add_entry(struct table *table, const struct compared_entry *entry)
{
	const struct run_entry *latest = compared_entry_latest(entry);
	const double *calls = entry->calls;
	table_text(table, latest->kind);
	table_text(table, run_entry_title(latest));
	table_text(table, *latest->location ? latest->location : NULL);
	for (int side = 0; side < SIDES; side++)
		table_real(table, entry->sides[side] ? entry->time.means[side] : NAN);
	table_real(table, figure_change(&entry->time));
	table_real(table, entry->sides[AFTER] ? figure_change(&entry->time) / entry->time.means[BEFORE] : NAN);
	table_real(table, entry->time.noise);
	/* A function may well have no sample in one of two equal runs. */
	bool is_chance = latest->table == RUN_SAMPLED && figure_is_noise(&entry->time);
	table_text(table, !is_chance && !entry->sides[BEFORE]  ? "new"
	                  : !is_chance && !entry->sides[AFTER] ? "gone"
	                                                       : status_of(&entry->time, "slower", "faster"));
	table_real(table, calls[BEFORE]);
	table_real(table, calls[AFTER]);
	table_text(table, fabs(calls[AFTER] - calls[BEFORE]) >= 1
	                          ? intern_format("%.0f to %.0f", calls[BEFORE], calls[AFTER])
	                          : NULL);
	table_text(table, name_of(entry));
}

static int largest_change_first(const void *first, const void *second)
{
	const struct compared_entry *a = *(void *const *)first, *b = *(void *const *)second;
	double changes[] = {fabs(figure_change(&a->time)), fabs(figure_change(&b->time))};
	int order = (changes[0] < changes[1]) - (changes[0] > changes[1]);
	return order ?: strcmp(compared_entry_latest(a)->name, compared_entry_latest(b)->name);
}

/* Returns how many were left out. */
static size_t add_entries(struct table *table, const struct comparison *comparison, enum run_table which, size_t most)
{
	g_autoptr(GPtrArray) large = g_ptr_array_new();
	size_t count = 0;
	for (guint i = 0; i < comparison->entries->len; i++) {
		struct compared_entry *entry = &g_array_index(comparison->entries, struct compared_entry, i);
		count += entry->table == which;
		if (entry->table == which &&
		    (most == SIZE_MAX || 1000 * fabs(figure_change(&entry->time)) >= comparison->runtime.means[BEFORE]))
			g_ptr_array_add(large, entry);
	}
	g_ptr_array_sort(large, largest_change_first);
	for (guint i = 0; i < MIN(large->len, most); i++)
		add_entry(table, large->pdata[i]);
	return count - MIN(large->len, most);
}

static void add_runtime(struct table *table, const struct comparison *comparison)
{
	static const struct run_entry runtime = {.kind = "runtime", .name = "Runtime", .location = ""};
	add_entry(table, &(struct compared_entry){RUN_TABLES, {&runtime, &runtime}, comparison->runtime, {NAN, NAN}});
}

static struct table efficiency_table(const struct comparison *comparison)
{
	static const char *const names[RUN_EFFICIENCIES] = {"Parallel efficiency", "Load balance",
	                                                    "Communication efficiency"};
	static const struct column columns[] = {{"name", NULL, UNIT_NONE},         {"before", "Before", UNIT_FRACTION},
	                                        {"after", "After", UNIT_FRACTION}, {"change", "Change", UNIT_CHANGE},
	                                        {"noise", NULL, UNIT_FRACTION},    {"status", "Status", UNIT_NONE},
	                                        {NULL, "Name", UNIT_NONE}};
	struct table table = TABLE_OF(columns);
	for (size_t i = 0; i < RUN_EFFICIENCIES; i++) {
		const struct compared_figure *figure = &comparison->efficiencies[i];
		if (isnan(figure_change(figure)))
			continue;
		table_text(&table, run_efficiency_keys[i]);
		table_real(&table, figure->means[BEFORE]);
		table_real(&table, figure->means[AFTER]);
		table_real(&table, figure_change(figure));
		table_real(&table, figure->noise);
		table_text(&table, status_of(figure, "better", "worse"));
		table_text(&table, names[i]);
	}
	return table;
}

static const char *time_of(double time)
{
	return wording_time((uint64_t)fabs(time));
}

static const char *describe_noise(const struct comparison *comparison)
{
	const struct compared_figure *runtime = &comparison->runtime;
	if (comparison->noise_source == NOISE_UNKNOWN)
		return "One run on each side, with no loop in a trace, cannot tell noise; compare several.";
	return intern_format("%s explains up to %.1f%%.",
	                     comparison->noise_source == NOISE_FROM_ITERATIONS
	                             ? "The spread of the iterations"
	                             : intern_format("The spread of the %u and %u runs", comparison->runs[BEFORE]->len,
	                                             comparison->runs[AFTER]->len),
	                     100 * runtime->noise / runtime->means[BEFORE]);
}

/* NULL unless the quickest runs or iterations differ, and some code explains at least a third of that. */
static const char *describe_steady_change(const struct comparison *comparison)
{
	const struct steady_change *steady = &comparison->steady;
	double change = steady->quickest[AFTER] - steady->quickest[BEFORE];
	if (fabs(change) < LEAST_STEADY_CHANGE * steady->quickest[BEFORE] || !(steady->own_code / change > 1.0 / 3))
		return NULL;
	return intern_format("%s %s before and %s after (%+.1f%%). With the machine's pace taken "
	                     "out, %s takes %s %s, which is beyond its noise.",
	                     comparison->noise_source == NOISE_FROM_RUNS ? "The quickest run took"
	                                                                 : "By its quickest iterations, the run takes",
	                     time_of(steady->quickest[BEFORE]), time_of(steady->quickest[AFTER]),
	                     100 * change / steady->quickest[BEFORE], name_of(&steady->cause),
	                     time_of(steady->cause_change), change > 0 ? "more" : "less");
}

/* The caller frees the array. */
static GPtrArray *summarise(const struct comparison *comparison)
{
	const struct compared_figure *runtime = &comparison->runtime;
	const struct compared_run *before = run_at(comparison->runs[BEFORE], 0),
				  *after = run_at(comparison->runs[AFTER], 0);
	double change = figure_change(runtime);
	bool is_real = change != 0 && !figure_is_noise(runtime);
	const struct compared_entry *cause = is_real ? comparison_main_cause(comparison) : NULL;
	const char *steady = cause ? NULL : describe_steady_change(comparison);
	GPtrArray *sentences = g_ptr_array_new();
	g_ptr_array_add(sentences,
	                (char *)intern_format("The runtime %s: %s before and %s after (%+.1f%%). %s",
	                                      !is_real     ? steady ? "varies too much to tell by itself"
	                                                            : "has not changed beyond the noise"
	                                      : change > 0 ? "has risen"
	                                                   : "has fallen",
	                                      time_of(runtime->means[BEFORE]), time_of(runtime->means[AFTER]),
	                                      change != 0 ? 100 * change / runtime->means[BEFORE] : 0,
	                                      describe_noise(comparison)));
	if (steady)
		g_ptr_array_add(sentences, (char *)steady);
	if (cause)
		g_ptr_array_add(
			sentences,
			(char *)intern_format("The largest change in the program's own code is in %s, which %s %s.",
		                              name_of(cause),
		                              !cause->sides[BEFORE]  ? "is new and takes"
		                              : !cause->sides[AFTER] ? "is gone and took"
		                                                     : "takes",
		                              intern_format("%s%s", time_of(figure_change(&cause->time)),
		                                            !cause->sides[BEFORE] || !cause->sides[AFTER] ? ""
		                                            : change > 0                                  ? " more"
		                                                                                          : " less")));
	if (before->ranks != after->ranks)
		g_ptr_array_add(
			sentences,
			(char *)intern_format("The runs have %u and %u ranks; traceprv efficiency explains scaling.",
		                              before->ranks, after->ranks));
	if (before->iterations && after->iterations && before->iterations != after->iterations)
		g_ptr_array_add(sentences, (char *)intern_format("The main loop has %" G_GUINT64_FORMAT
		                                                 " iterations before and %" G_GUINT64_FORMAT " after.",
		                                                 before->iterations, after->iterations));
	return sentences;
}

/* Clears the table. */
static void write_titled(struct table *table, const char *title, size_t hidden, enum format format, FILE *file)
{
	if (table->count) {
		fprintf(file, format == FORMAT_MARKDOWN ? "\n**%s**\n\n" : "\n%s\n", title);
		table_write(table, format, file);
		if (hidden)
			fprintf(file, "%s%zu with smaller changes %s not shown.\n",
			        format == FORMAT_MARKDOWN ? "\n" : "", hidden, hidden == 1 ? "is" : "are");
	}
	table_clear(table);
}

static void write_for_people(const struct comparison *comparison, enum format format, size_t most, FILE *file)
{
	g_autoptr(GPtrArray) sentences = summarise(comparison);
	for (guint i = 0; i < sentences->len; i++) {
		if (format == FORMAT_TEXT) {
			paragraph_write(file, "", sentences->pdata[i]);
		} else {
			text_write_markdown(file, sentences->pdata[i]);
			fputc('\n', file);
		}
	}
	for (enum run_table which = 0; which < RUN_TABLES; which++) {
		struct table table = TABLE_OF(entry_columns);
		size_t hidden = add_entries(&table, comparison, which, most);
		write_titled(&table, tables[which].title, hidden, format, file);
	}
	struct table efficiencies = efficiency_table(comparison);
	write_titled(&efficiencies, "Efficiencies", 0, format, file);
}

static void write_json(const struct comparison *comparison, FILE *file)
{
	static const char *const sides[] = {"before", "after"}, *const sources[] = {NULL, "iterations", "runs"};
	struct json json = {file, .is_spaced = true};
	struct table table = TABLE_OF(entry_columns);
	g_autoptr(GPtrArray) sentences = summarise(comparison);
	json_begin(&json, NULL, '{');
	for (int side = 0; side < SIDES; side++) {
		json_begin(&json, sides[side], '[');
		for (guint i = 0; i < comparison->runs[side]->len; i++)
			json_text(&json, NULL, g_array_index(comparison->runs[side], struct compared_run, i).path);
		json_end(&json, ']');
	}
	paragraph_write_json(json_value(&json, "summary"), sentences);
	json_text(&json, "noise_from", sources[comparison->noise_source]);
	add_runtime(&table, comparison);
	json_begin(&json, "runtime", '{');
	table_write_members(&table, 0, json_value(&json, NULL));
	json_end(&json, '}');
	for (enum run_table which = 0; which < RUN_TABLES; which++) {
		table_clear(&table);
		add_entries(&table, comparison, which, SIZE_MAX);
		json.space = "\n";
		table_write(&table, FORMAT_JSON, json_value(&json, tables[which].key));
	}
	table_clear(&table);
	table = efficiency_table(comparison);
	table_write(&table, FORMAT_JSON, json_value(&json, "efficiencies"));
	table_clear(&table);
	fputs("}\n", file);
}

void comparison_write(const struct comparison *comparison, enum format format, size_t most, FILE *file)
{
	if (format == FORMAT_JSON) {
		write_json(comparison, file);
	} else if (format == FORMAT_CSV) {
		struct table table = TABLE_OF(entry_columns);
		add_runtime(&table, comparison);
		for (enum run_table which = 0; which < RUN_TABLES; which++)
			add_entries(&table, comparison, which, SIZE_MAX);
		table_write(&table, format, file);
		table_clear(&table);
	} else {
		write_for_people(comparison, format, most, file);
	}
}
