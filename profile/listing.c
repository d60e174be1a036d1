/* listing.c: writes a profile as tables, in text, CSV or JSON. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "profile/efficiency.h"
#include "profile/objects.h"

enum { MAX_SHOWN_COUNTERS = 12, MAX_PATH_TEXT = 16384 };

static const char *const kind_names[KIND_COUNT] = {
	[KIND_FUNCTION] = "function",
	[KIND_PARALLEL] = "parallel",
	[KIND_TASK] = "task",
	[KIND_MPI] = "mpi",
	[KIND_ACCELERATOR_CALL] = "accelerator call",
	[KIND_KERNEL] = "kernel",
	[KIND_TRANSFER] = "transfer",
	[KIND_PATH] = "path",
	[KIND_STATE] = "state",
	[KIND_DEVICE] = "device",
	[KIND_OTHER_CALL] = "other call",
	[KIND_CALL_SITE] = "mpi call site",
	[KIND_SAMPLED_FUNCTION] = "sampled function",
	[KIND_SAMPLED_PATH] = "sampled path",
	[KIND_SAMPLED_LINE] = "sampled line",
};

static const struct listing_section {
	const char *key, *title;
	enum entry_kind first, last;
} sections[] = {
	{"functions", "Functions and regions (minimum, mean and maximum of exclusive time)", KIND_FUNCTION, KIND_TASK},
	{"call_paths", "Call paths (minimum, mean and maximum of inclusive time)", KIND_PATH, KIND_PATH},
	{"sampled_functions", "Sampled functions (samples in MPI calls and OpenMP's waits are left out)",
         KIND_SAMPLED_FUNCTION, KIND_SAMPLED_FUNCTION},
	{"sampled_paths", "Sampled call paths (share with callees)", KIND_SAMPLED_PATH, KIND_SAMPLED_PATH},
	{"sampled_lines", "Sampled lines", KIND_SAMPLED_LINE, KIND_SAMPLED_LINE},
	{"mpi", "MPI calls", KIND_MPI, KIND_MPI},
	{"mpi_call_sites", "MPI calls by call site", KIND_CALL_SITE, KIND_CALL_SITE},
	{"accelerator_calls", "CUDA and OpenCL calls", KIND_ACCELERATOR_CALL, KIND_ACCELERATOR_CALL},
	{"kernels", "Kernels", KIND_KERNEL, KIND_KERNEL},
	{"transfers", "Transfers", KIND_TRANSFER, KIND_TRANSFER},
	{"devices", "Devices", KIND_DEVICE, KIND_DEVICE},
	{"other_calls", "Other calls and constructs (their time also counts for the code around them)", KIND_OTHER_CALL,
         KIND_OTHER_CALL},
	{"states", "States", KIND_STATE, KIND_STATE},
	{0}};

static const struct column columns[] = {
	{"kind", NULL, UNIT_NONE},
	{"name", NULL, UNIT_NONE},
	{"location", NULL, UNIT_NONE},
	{"path", NULL, UNIT_NONE},
	{"depth", NULL, UNIT_NONE},
	{"calls", "Calls", UNIT_NONE},
	{"untraced_calls", NULL, UNIT_NONE},
	{"inclusive_ns", "Inclusive", UNIT_TIME},
	{"exclusive_ns", "Exclusive", UNIT_TIME},
	{"time_ns", "Time", UNIT_TIME},
	{"waiting_ns", "Waiting", UNIT_TIME},
	{"share", "Share", UNIT_FRACTION},
	{"busy", "Busy", UNIT_FRACTION},
	{"bytes", "Bytes", UNIT_SIZE},
	{"bytes_sent", NULL, UNIT_SIZE},
	{"bytes_received", NULL, UNIT_SIZE},
	{"bytes_per_second", "Bandwidth", UNIT_RATE},
	{"ipc", "IPC", UNIT_NONE},
	{"threads", "Threads", UNIT_NONE},
	{"thread_min_ns", "Minimum", UNIT_TIME},
	{"thread_mean_ns", "Mean", UNIT_TIME},
	{"thread_max_ns", "Maximum", UNIT_TIME},
	{"thread_imbalance", "Imbalance", UNIT_FRACTION},
	{"ranks", NULL, UNIT_NONE},
	{"rank_min_ns", NULL, UNIT_TIME},
	{"rank_mean_ns", NULL, UNIT_TIME},
	{"rank_max_ns", NULL, UNIT_TIME},
	{"rank_imbalance", "Over ranks", UNIT_FRACTION},
	{"slowest_rank", "Slowest rank", UNIT_NONE},
	{"samples", "Samples", UNIT_NONE},
	{"inclusive_samples", "With callees", UNIT_NONE},
	{"caller", NULL, UNIT_NONE},
	{NULL, "Name", UNIT_NONE},
};

/* The entries as a tree. A path's children are its longer paths, largest first; a function's are its counters. */
struct entry_links {
	uint32_t first_child, next_sibling;
};

struct listing {
	const struct profile *profile;
	enum format format;
	size_t lines;
	struct json json; /* its file takes the other formats too */
	uint32_t *order;  /* the entries, largest first */
	struct entry_links *links, roots, sampled_roots, counters;
	uint64_t samples;
	char *text;
	bool failed;
};

static uint64_t weight(const struct profile_entry *entry)
{
	return kind_is_path(entry->figures.kind) ? entry->figures.sums.inclusive : entry->figures.sums.exclusive;
}

static const struct profile_entry *named_entry(const struct profile *profile, const struct profile_entry *entry)
{
	return kind_is_path(entry->figures.kind) ? profile_entry(profile, entry->figures.function) : entry;
}

static int compare_entries(const void *a, const void *b, void *profile)
{
	const struct profile_entry *first = profile_entry(profile, *(const uint32_t *)a),
				   *second = profile_entry(profile, *(const uint32_t *)b);
	if (weight(first) != weight(second))
		return weight(first) > weight(second) ? -1 : 1;
	int order = strcmp(named_entry(profile, first)->name, named_entry(profile, second)->name);
	return order ? order : strcmp(named_entry(profile, first)->location, named_entry(profile, second)->location);
}

static struct entry_links *roots_of(struct listing *listing, enum entry_kind kind)
{
	return kind == KIND_PATH ? &listing->roots : &listing->sampled_roots;
}

static void sort_and_link(struct listing *listing)
{
	size_t count = listing->profile->entries.count;
	for (uint32_t i = 0; i < count; i++) {
		listing->order[i] = i;
		listing->links[i].first_child = NO_ITEM;
	}
	qsort_r(listing->order, count, sizeof *listing->order, compare_entries, (void *)listing->profile);

	listing->roots.first_child = listing->sampled_roots.first_child = listing->counters.first_child = NO_ITEM;
	while (count--) {
		uint32_t index = listing->order[count];
		const struct entry_figures *figures = &profile_entry(listing->profile, index)->figures;
		listing->samples += figures->kind == KIND_SAMPLED_FUNCTION ? figures->sums.exclusive : 0;
		if (!kind_is_path(figures->kind) && figures->kind != KIND_COUNTER)
			continue;
		struct entry_links *parent = figures->parent != NO_ITEM      ? &listing->links[figures->parent]
		                             : figures->kind == KIND_COUNTER ? &listing->counters
		                                                             : roots_of(listing, figures->kind);
		listing->links[index].next_sibling = parent->first_child;
		parent->first_child = index;
	}
}

#define EACH_CHILD(child, listing, parent) \
	for (uint32_t child = (parent)->first_child; child != NO_ITEM; child = (listing)->links[child].next_sibling)

static const struct entry_figures *find_counter(const struct listing *listing, const struct entry_links *function,
                                                uint32_t type)
{
	EACH_CHILD (index, listing, function)
		if (profile_entry(listing->profile, index)->figures.type == type)
			return &profile_entry(listing->profile, index)->figures;
	return NULL;
}

static double instructions_per_cycle(const struct listing *listing, const struct entry_links *function)
{
	const struct entry_figures *instructions = find_counter(listing, function, TYPE_INSTRUCTIONS),
				   *cycles = find_counter(listing, function, TYPE_CYCLES);
	if (!instructions || !cycles || cycles->sums.calls == cycles->sums.unpaired)
		return NAN;
	return (double)(instructions->sums.calls - instructions->sums.unpaired) /
	       (double)(cycles->sums.calls - cycles->sums.unpaired);
}

static void add_spread(struct table *table, const struct time_spread *spread, bool shown, bool comparable)
{
	double mean = (double)spread->sum / (double)spread->count;
	table_count_if(table, shown, spread->count);
	table_count_if(table, shown, spread->least);
	table_real(table, shown ? mean : NAN);
	table_count_if(table, shown, spread->most);
	table_real(table, !shown || !comparable ? NAN : spread->most ? 1 - mean / (double)spread->most : 0);
}

static const char *describe(const struct listing *listing, const struct profile_entry *function, size_t depth)
{
	enum entry_kind kind = function->figures.kind;
	bool openmp = kind == KIND_PARALLEL || kind == KIND_TASK,
	     located = *function->location && !strstr(function->name, function->location);
	char *text = listing->text + MAX_PATH_TEXT;
	snprintf(text, MAX_PATH_TEXT, "%*s%s%s%s%s%s%s%s", (int)(2 * depth), "",
	         kind == KIND_CALL_SITE ? profile_entry(listing->profile, function->figures.function)->name : "",
	         kind == KIND_CALL_SITE                                ? " in "
	         : openmp && !strstr(function->name, kind_names[kind]) ? kind == KIND_TASK ? "task in " : "parallel in "
	                                                               : "",
	         function->name, located ? " (" : "", located ? function->location : "", located ? ")" : "",
	         function->figures.sums.untraced_calls ? " [throttled]" : "");
	return text;
}

/* For a path, `listing->text` must already hold the names of its functions. */
static void add_entry(const struct listing *listing, struct table *table, uint32_t index, size_t depth)
{
	const struct profile_totals *totals = &listing->profile->totals;
	const struct profile_entry *entry = profile_entry(listing->profile, index),
				   *function = named_entry(listing->profile, entry);
	const struct entry_sums *sums = &entry->figures.sums;
	enum entry_kind kind = entry->figures.kind;
	bool text = listing->format == FORMAT_TEXT, nests = kind <= KIND_TASK || kind == KIND_PATH;
	bool sampled = kind >= KIND_SAMPLED_FUNCTION, spreads = kind != KIND_DEVICE && !sampled;
	double whole = sampled ? (double)listing->samples : (double)totals->duration * (double)totals->threads;
	bool on_device = kind == KIND_KERNEL || kind == KIND_TRANSFER || kind == KIND_DEVICE,
	     lacks_time = sums_lack_time(&function->figures.sums);
	bool moves = sums->bytes || (!text && (kind == KIND_MPI || kind == KIND_TRANSFER));
	bool several_ranks = spreads && (!text || totals->ranks > 1);

	table_text(table, kind_names[kind]);
	table_text(
		table,
		(kind == KIND_CALL_SITE ? profile_entry(listing->profile, entry->figures.function) : function)->name);
	table_text(table, *function->location ? function->location : NULL);
	table_text(table, kind_is_path(kind) && !text ? listing->text : NULL);
	table_count_if(table, kind_is_path(kind), depth);
	table_count_if(table, kind_is_called(kind), sums->calls + sums->untraced_calls);
	table_count_if(table, function->figures.kind == KIND_FUNCTION, function->figures.sums.untraced_calls);
	table_count_if(table, nests, sums->inclusive);
	table_count_if(table, nests, sums->exclusive);
	table_count_if(table, !nests && !sampled, sums->exclusive);
	table_count_if(table, sums->waiting || (!text && kind <= KIND_TASK), sums->waiting);
	table_real(table, on_device ? NAN : (double)weight(entry) / whole);
	table_real(table, kind == KIND_DEVICE ? (double)sums->exclusive / (double)totals->duration : NAN);
	table_count_if(table, moves, sums->bytes);
	table_count_if(table, moves && kind == KIND_MPI, sums->sent);
	table_count_if(table, moves && kind == KIND_MPI, sums->received);
	table_real(table, sums->bytes ? 1e9 * (double)sums->bytes / (double)sums->exclusive : NAN);
	table_real(table, kind < KIND_PATH ? instructions_per_cycle(listing, &listing->links[index]) : NAN);
	add_spread(table, &entry->figures.threads, spreads && (!text || (totals->threads > 1 && !on_device)),
	           !lacks_time);
	add_spread(table, &entry->figures.ranks, several_ranks && (!text || totals->threads > totals->ranks),
	           !lacks_time);
	table_count_if(table, several_ranks && !lacks_time, entry->figures.ranks.rank_of_most);
	table_count_if(table, sampled, sums->exclusive);
	table_count_if(table, sampled && kind != KIND_SAMPLED_LINE, sums->inclusive);
	table_text(table, kind == KIND_CALL_SITE ? entry->name : NULL);
	table_text(table, text ? describe(listing, function, depth) : NULL);
}

/* Adds the paths below `parent` whose time is at least `least`. `length` is that of the parent's text. */
static void add_paths(const struct listing *listing, struct table *table, const struct entry_links *parent,
                      size_t depth, size_t length, uint64_t least)
{
	EACH_CHILD (index, listing, parent) {
		const struct profile_entry *path = profile_entry(listing->profile, index);
		if (weight(path) < least)
			return;
		snprintf(listing->text + length, MAX_PATH_TEXT - length, "%s%s", depth ? " > " : "",
		         named_entry(listing->profile, path)->name);
		add_entry(listing, table, index, depth);
		add_paths(listing, table, &listing->links[index], depth + 1, strlen(listing->text), least);
	}
}

/* Returns how many entries the section has, shown or not. */
static size_t add_section(struct listing *listing, struct table *table, const struct listing_section *section)
{
	size_t found = 0;
	uint64_t least = 0;
	for (size_t i = 0; i < listing->profile->entries.count; i++) {
		const struct profile_entry *entry = profile_entry(listing->profile, listing->order[i]);
		bool is_outside_main = entry->figures.kind == KIND_SAMPLED_FUNCTION && !entry->figures.sums.inclusive;
		if (entry->figures.kind < section->first || entry->figures.kind > section->last || is_outside_main)
			continue;
		if (kind_is_path(section->first) && found == listing->lines)
			least = weight(entry) + 1;
		if (!kind_is_path(section->first) && (found < listing->lines || entry->figures.sums.untraced_calls))
			add_entry(listing, table, listing->order[i], 0);
		found++;
	}
	if (kind_is_path(section->first))
		add_paths(listing, table, roots_of(listing, section->first), 0, 0, least);
	return found;
}

/* Writes and clears a table, of which `hidden` rows were left out. */
static void write_table(struct listing *listing, struct table *table, const char *key, const char *title, size_t hidden)
{
	listing->json.space = "\n";
	if (listing->format == FORMAT_JSON)
		json_value(&listing->json, key);
	else if (listing->format == FORMAT_TEXT && table->count)
		fprintf(listing->json.file, "\n%s%s", title, *title ? "\n" : "");
	table_write(table, listing->format, listing->json.file);
	if (hidden && listing->format == FORMAT_TEXT)
		fprintf(listing->json.file, "%zu smaller ones are not shown; the JSON form has all.\n", hidden);
	listing->failed |= table->failed;
	table_clear(table);
}

static void add_counter_rows(const struct listing *listing, struct table *table, const struct entry_links *links,
                             const char *function)
{
	EACH_CHILD (index, listing, links) {
		table_text(table, function);
		table_text(table, profile_entry(listing->profile, index)->name);
		table_count(table, profile_entry(listing->profile, index)->figures.sums.calls);
	}
}

/* A row for each counter's total, with no function. JSON also has a row for each counter of each function. */
static void write_counters(struct listing *listing)
{
	static const struct column long_columns[] = {
		{"function", NULL, UNIT_NONE}, {"counter", "Counter", UNIT_NONE}, {"value", "Total", UNIT_NONE}};
	struct table table = TABLE_OF(long_columns);
	add_counter_rows(listing, &table, &listing->counters, NULL);
	for (size_t i = 0; listing->format == FORMAT_JSON && i < listing->profile->entries.count && i < listing->lines;
	     i++) {
		const struct profile_entry *entry = profile_entry(listing->profile, listing->order[i]);
		if (entry->figures.kind < KIND_PATH)
			add_counter_rows(listing, &table, &listing->links[listing->order[i]], entry->name);
	}
	write_table(listing, &table, "counters", "Counters", 0);
}

static void write_counters_by_function(struct listing *listing)
{
	struct column wide_columns[MAX_SHOWN_COUNTERS + 1] = {{0}};
	uint32_t types[MAX_SHOWN_COUNTERS];
	size_t count = 0;
	EACH_CHILD (index, listing, &listing->counters) {
		const struct profile_entry *counter = profile_entry(listing->profile, index);
		if (count < MAX_SHOWN_COUNTERS && type_is_counter(counter->figures.type)) {
			wide_columns[count].heading = counter->name;
			types[count++] = counter->figures.type;
		}
	}
	wide_columns[count].heading = "Name";

	struct table table = {.columns = wide_columns, .width = count + 1};
	for (size_t i = 0; i < listing->profile->entries.count && table.count / table.width < listing->lines; i++) {
		const struct profile_entry *entry = profile_entry(listing->profile, listing->order[i]);
		const struct entry_links *links = &listing->links[listing->order[i]];
		if (entry->figures.kind >= KIND_PATH || links->first_child == NO_ITEM)
			continue;
		for (size_t column = 0; column < count; column++) {
			const struct entry_figures *counter = find_counter(listing, links, types[column]);
			table_count_if(&table, counter, counter ? counter->sums.calls : 0);
		}
		table_text(&table, describe(listing, entry, 0));
	}
	write_table(listing, &table, "", "Counters by function (exclusive)", 0);
}

static void write_summary(struct listing *listing)
{
	static const struct column summary_columns[] = {
		{"duration_ns", "Duration", UNIT_TIME},
		{"ranks", "Ranks", UNIT_NONE},
		{"threads", "Threads", UNIT_NONE},
		{"ipc", "Instructions per cycle", UNIT_NONE},
		{"events", "Events", UNIT_NONE},
		{"event_cost_ns", NULL, UNIT_NONE},
		{"flush_ns", "Writing the spool, all threads", UNIT_TIME},
		{"overhead_ns", "Tracer's overhead, all threads (estimate)", UNIT_TIME},
		{"overhead", "  as a share of their time", UNIT_FRACTION},
		{"worst_overhead", "  of the thread with most events", UNIT_FRACTION},
	};
	const struct profile_totals *totals = &listing->profile->totals;
	double cost = totals->event_cost > 0 ? totals->event_cost : NAN, duration = (double)totals->duration;
	/* Counting a throttled call costs about half as much as an event. */
	double overhead =
		cost * ((double)totals->events + (double)totals->untraced_calls / 2) + (double)totals->flush_time;

	struct table table = TABLE_OF(summary_columns);
	table_count(&table, totals->duration);
	table_count(&table, totals->ranks);
	table_count(&table, totals->threads);
	table_real(&table, instructions_per_cycle(listing, &listing->counters));
	table_count(&table, totals->events);
	table_real(&table, cost);
	table_count_if(&table, totals->flush_time || listing->format != FORMAT_TEXT, totals->flush_time);
	table_real(&table, overhead);
	table_real(&table, overhead / duration / (double)totals->threads);
	table_real(&table, overhead * (double)totals->worst_events / (double)totals->events / duration);
	if (listing->format == FORMAT_TEXT)
		table_write_sideways(&table, listing->json.file);
	else
		table_write_members(&table, 0, json_value(&listing->json, NULL));
	listing->failed |= table.failed;
	table_clear(&table);
}

static void write_efficiencies(struct listing *listing)
{
	struct table run = profile_efficiency_of_run(listing->profile),
		     regions = profile_efficiency_by_region(listing->profile, listing->lines);
	if (listing->format == FORMAT_JSON) {
		listing->json.space = "\n";
		json_begin(&listing->json, "efficiency", '{');
		table_write_members(&run, 0, json_value(&listing->json, NULL));
		json_end(&listing->json, '}');
		listing->failed |= run.failed;
		table_clear(&run);
	} else {
		write_table(listing, &run, "", "Efficiency, without MPI's start-up and shut-down", 0);
	}
	write_table(listing, &regions, "efficiency_by_region", "Efficiency by region", 0);
}

static void write_objects(struct listing *listing)
{
	size_t hidden;
	struct table table = profile_objects_table(listing->profile, listing->lines, &hidden);
	write_table(listing, &table, "data", "Data, by sampled addresses", hidden);
}

static void write_notes(struct listing *listing)
{
	static const struct column note_columns[] = {{"text", "Notes", UNIT_NONE}};
	const struct profile_totals *totals = &listing->profile->totals;
	struct table table = TABLE_OF(note_columns);
	bool throttled = false, lacks_time = false;
	MAP_EACH (const struct profile_entry, entry, &listing->profile->entries) {
		throttled |= entry->figures.sums.untraced_calls;
		lacks_time |= sums_lack_time(&entry->figures.sums);
		if (entry->figures.kind == KIND_NOTE)
			table_text(&table, entry->name);
	}
	if (throttled && !lacks_time)
		table_text(&table,
		           "A throttled function's calls are all counted. Its times are estimated from a sample "
		           "of them, and its call paths count only the calls before it was throttled.");
	if (lacks_time)
		table_text(&table, "A throttled function's calls are all counted, but its times cover only those "
		                   "before it was throttled.");
	if (totals->paths_folded)
		table_text(&table, "Call paths were too deep or too many: the others count as exclusive time of the "
		                   "nearest one shown.");
	if (totals->incomplete)
		table_text(&table, "The profile is incomplete: memory ran out, or there were too many functions or "
		                   "levels of calls.");
	write_table(listing, &table, "notes", "", 0);
}

static bool has_nested_paths(struct listing *listing, enum entry_kind kind)
{
	EACH_CHILD (root, listing, roots_of(listing, kind))
		if (listing->links[root].first_child != NO_ITEM)
			return true;
	return false;
}

static void write_all(struct listing *listing)
{
	struct table table = TABLE_OF(columns);
	enum format format = listing->format;
	if (format == FORMAT_JSON)
		json_begin(&listing->json, NULL, '{');
	if (format != FORMAT_CSV) {
		write_summary(listing);
		write_efficiencies(listing);
	}
	for (const struct listing_section *section = sections; section->key; section++) {
		/* Without nested paths, the table of paths would only repeat the other tables. */
		if (kind_is_path(section->first) && format == FORMAT_TEXT && !has_nested_paths(listing, section->first))
			continue;
		size_t found = add_section(listing, &table, section);
		if (format != FORMAT_CSV || !section[1].key)
			write_table(listing, &table, section->key, section->title, found - table.count / table.width);
	}
	if (format == FORMAT_CSV)
		return;
	write_objects(listing);
	write_counters(listing);
	if (listing->format == FORMAT_TEXT)
		write_counters_by_function(listing);
	write_notes(listing);
	fputs(listing->format == FORMAT_JSON ? "}\n" : "", listing->json.file);
}

bool profile_write(const struct profile *profile, enum format format, size_t lines, FILE *file)
{
	struct listing listing = {.profile = profile,
	                          .format = format,
	                          .lines = lines,
	                          .json = {file, .is_spaced = true},
	                          .order = calloc(profile->entries.count + 1, sizeof *listing.order),
	                          .links = calloc(profile->entries.count + 1, sizeof *listing.links),
	                          .text = calloc(2, MAX_PATH_TEXT)};
	listing.failed = !listing.order || !listing.links || !listing.text;
	if (!listing.failed) {
		sort_and_link(&listing);
		write_all(&listing);
	}
	free(listing.order);
	free(listing.links);
	free(listing.text);
	return !listing.failed;
}

const char *profile_kind_name(enum entry_kind kind)
{
	return kind_names[kind];
}

const char *profile_section_key(enum entry_kind kind)
{
	const struct listing_section *section = sections;
	while (section->key && (kind < section->first || kind > section->last))
		section++;
	return section->key;
}
