/* The tables in which a profile is written. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "events/types.h"
#include "profile/entries.h"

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
};

static const struct section {
	const char *key, *title;
	enum kind first, last;
} sections[] = {
	{"functions", "Functions and regions (minimum, mean and maximum of exclusive time)", KIND_FUNCTION, KIND_TASK},
	{"call_paths", "Call paths (minimum, mean and maximum of inclusive time)", KIND_PATH, KIND_PATH},
	{"mpi", "MPI calls", KIND_MPI, KIND_MPI},
	{"accelerator_calls", "CUDA and OpenCL calls", KIND_ACCELERATOR_CALL, KIND_ACCELERATOR_CALL},
	{"kernels", "Kernels", KIND_KERNEL, KIND_KERNEL},
	{"transfers", "Transfers", KIND_TRANSFER, KIND_TRANSFER},
	{"devices", "Devices", KIND_DEVICE, KIND_DEVICE},
	{"states", "States", KIND_STATE, KIND_STATE},
};
static const struct section *const sections_end = sections + sizeof sections / sizeof *sections;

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
	{NULL, "Name", UNIT_NONE},
};

/* What the tables need to know of an entry beyond its own figures. */
struct links {
	uint32_t first_child, next_sibling; /* a path's paths, largest first; a function's counters */
};

struct writer {
	const struct profile *profile;
	enum format format;
	size_t lines;
	FILE *file;
	uint32_t *order; /* the entries, largest first */
	struct links *links, roots, counters;
	char *text;
	bool failed;
};

static uint64_t weight(const struct entry *entry)
{
	return entry->figures.kind == KIND_PATH ? entry->figures.tally.inclusive : entry->figures.tally.exclusive;
}

static const struct entry *named_entry(const struct profile *profile, const struct entry *entry)
{
	return entry->figures.kind == KIND_PATH ? profile_entry(profile, entry->figures.function) : entry;
}

static int compare_entries(const void *a, const void *b, void *profile)
{
	const struct entry *first = profile_entry(profile, *(const uint32_t *)a),
			   *second = profile_entry(profile, *(const uint32_t *)b);
	if (weight(first) != weight(second))
		return weight(first) > weight(second) ? -1 : 1;
	int order = strcmp(named_entry(profile, first)->name, named_entry(profile, second)->name);
	return order ? order : strcmp(named_entry(profile, first)->location, named_entry(profile, second)->location);
}

static void sort_and_link(struct writer *writer)
{
	size_t count = writer->profile->entries.count;
	for (uint32_t i = 0; i < count; i++) {
		writer->order[i] = i;
		writer->links[i].first_child = NO_ITEM;
	}
	qsort_r(writer->order, count, sizeof *writer->order, compare_entries, (void *)writer->profile);

	writer->roots.first_child = writer->counters.first_child = NO_ITEM;
	while (count--) {
		uint32_t index = writer->order[count];
		const struct figures *figures = &profile_entry(writer->profile, index)->figures;
		if (figures->kind != KIND_PATH && figures->kind != KIND_COUNTER)
			continue;
		struct links *parent = figures->parent != NO_ITEM   ? &writer->links[figures->parent]
		                       : figures->kind == KIND_PATH ? &writer->roots
		                                                    : &writer->counters;
		writer->links[index].next_sibling = parent->first_child;
		parent->first_child = index;
	}
}

#define EACH_CHILD(child, writer, parent) \
	for (uint32_t child = (parent)->first_child; child != NO_ITEM; child = (writer)->links[child].next_sibling)

static const struct figures *find_counter(const struct writer *writer, const struct links *function, uint32_t type)
{
	EACH_CHILD (index, writer, function)
		if (profile_entry(writer->profile, index)->figures.type == type)
			return &profile_entry(writer->profile, index)->figures;
	return NULL;
}

static double instructions_per_cycle(const struct writer *writer, const struct links *function)
{
	const struct figures *instructions = find_counter(writer, function, TYPE_INSTRUCTIONS),
			     *cycles = find_counter(writer, function, TYPE_CYCLES);
	if (!instructions || !cycles || cycles->tally.calls == cycles->tally.unpaired)
		return NAN;
	return (double)(instructions->tally.calls - instructions->tally.unpaired) /
	       (double)(cycles->tally.calls - cycles->tally.unpaired);
}

static void add_if(struct table *table, bool present, uint64_t number)
{
	if (present)
		table_count(table, number);
	else
		table_text(table, NULL);
}

static void add_spread(struct table *table, const struct spread *spread, bool shown, bool comparable)
{
	double mean = (double)spread->sum / (double)spread->count;
	add_if(table, shown, spread->count);
	add_if(table, shown, spread->least);
	table_real(table, shown ? mean : NAN);
	add_if(table, shown, spread->most);
	table_real(table, !shown || !comparable ? NAN : spread->most ? 1 - mean / (double)spread->most : 0);
}

static const char *describe(const struct writer *writer, const struct entry *function, size_t depth)
{
	enum kind kind = function->figures.kind;
	bool openmp = kind == KIND_PARALLEL || kind == KIND_TASK,
	     located = *function->location && !strstr(function->name, function->location);
	char *text = writer->text + MAX_PATH_TEXT;
	snprintf(text, MAX_PATH_TEXT, "%*s%s%s%s%s%s%s", (int)(2 * depth), "",
	         openmp && !strstr(function->name, kind_names[kind]) ? kind == KIND_TASK ? "task in " : "parallel in "
	                                                             : "",
	         function->name, located ? " (" : "", located ? function->location : "", located ? ")" : "",
	         function->figures.tally.untraced_calls ? " [throttled]" : "");
	return text;
}

/* A path's text must be in the writer's. */
static void add_entry(const struct writer *writer, struct table *table, uint32_t index, size_t depth)
{
	const struct totals *totals = &writer->profile->totals;
	const struct entry *entry = profile_entry(writer->profile, index),
			   *function = named_entry(writer->profile, entry);
	const struct tally *tally = &entry->figures.tally;
	enum kind kind = entry->figures.kind;
	bool text = writer->format == FORMAT_TEXT, nests = kind <= KIND_TASK || kind == KIND_PATH,
	     called = kind <= KIND_PATH;
	bool on_device = kind == KIND_KERNEL || kind == KIND_TRANSFER || kind == KIND_DEVICE,
	     throttled = function->figures.tally.untraced_calls;
	bool moves = tally->bytes || (!text && (kind == KIND_MPI || kind == KIND_TRANSFER));
	bool several_ranks = kind != KIND_DEVICE && (!text || totals->ranks > 1);

	table_text(table, kind_names[kind]);
	table_text(table, function->name);
	table_text(table, *function->location ? function->location : NULL);
	table_text(table, kind == KIND_PATH && !text ? writer->text : NULL);
	add_if(table, kind == KIND_PATH, depth);
	add_if(table, called, tally->calls + tally->untraced_calls);
	add_if(table, function->figures.kind == KIND_FUNCTION, function->figures.tally.untraced_calls);
	add_if(table, nests, tally->inclusive);
	add_if(table, nests, tally->exclusive);
	add_if(table, !nests, tally->exclusive);
	add_if(table, tally->waiting || (!text && kind <= KIND_TASK), tally->waiting);
	table_real(table, on_device ? NAN : (double)weight(entry) / (double)totals->duration / (double)totals->threads);
	table_real(table, kind == KIND_DEVICE ? (double)tally->exclusive / (double)totals->duration : NAN);
	add_if(table, moves, tally->bytes);
	add_if(table, moves && kind == KIND_MPI, tally->sent);
	add_if(table, moves && kind == KIND_MPI, tally->received);
	table_real(table, tally->bytes ? 1e9 * (double)tally->bytes / (double)tally->exclusive : NAN);
	table_real(table, kind < KIND_PATH ? instructions_per_cycle(writer, &writer->links[index]) : NAN);
	add_spread(table, &entry->figures.threads,
	           kind != KIND_DEVICE && (!text || (totals->threads > 1 && !on_device)), !throttled);
	add_spread(table, &entry->figures.ranks, several_ranks && (!text || totals->threads > totals->ranks),
	           !throttled);
	add_if(table, several_ranks && !throttled, entry->figures.ranks.rank_of_most);
	table_text(table, text ? describe(writer, function, depth) : NULL);
}

/* Adds the paths below `parent` that weigh at least `least`. `length` is that of the parent's text. */
static void add_paths(const struct writer *writer, struct table *table, const struct links *parent, size_t depth,
                      size_t length, uint64_t least)
{
	EACH_CHILD (index, writer, parent) {
		const struct entry *path = profile_entry(writer->profile, index);
		if (weight(path) < least)
			return;
		snprintf(writer->text + length, MAX_PATH_TEXT - length, "%s%s", depth ? " > " : "",
		         named_entry(writer->profile, path)->name);
		add_entry(writer, table, index, depth);
		add_paths(writer, table, &writer->links[index], depth + 1, strlen(writer->text), least);
	}
}

/* Returns how many entries the section has, shown or not. */
static size_t add_section(const struct writer *writer, struct table *table, const struct section *section)
{
	size_t found = 0;
	uint64_t least = 0;
	for (size_t i = 0; i < writer->profile->entries.count; i++) {
		const struct entry *entry = profile_entry(writer->profile, writer->order[i]);
		if (entry->figures.kind < section->first || entry->figures.kind > section->last)
			continue;
		if (section->first == KIND_PATH && found == writer->lines)
			least = weight(entry) + 1;
		if (section->first != KIND_PATH && (found < writer->lines || entry->figures.tally.untraced_calls))
			add_entry(writer, table, writer->order[i], 0);
		found++;
	}
	if (section->first == KIND_PATH)
		add_paths(writer, table, &writer->roots, 0, 0, least);
	return found;
}

/* Writes and clears a table, of which `hidden` rows were left out. */
static void write_table(struct writer *writer, struct table *table, const char *key, const char *title, size_t hidden)
{
	if (writer->format == FORMAT_JSON)
		fprintf(writer->file, ",\n\"%s\": ", key);
	else if (writer->format == FORMAT_TEXT && table->count)
		fprintf(writer->file, "\n%s%s", title, *title ? "\n" : "");
	table_write(table, writer->format, writer->file);
	if (hidden && writer->format == FORMAT_TEXT)
		fprintf(writer->file, "%zu smaller ones are not shown; the JSON form has all.\n", hidden);
	writer->failed |= table->failed;
	table_clear(table);
}

static void add_counter_rows(const struct writer *writer, struct table *table, const struct links *links,
                             const char *function)
{
	EACH_CHILD (index, writer, links) {
		table_text(table, function);
		table_text(table, profile_entry(writer->profile, index)->name);
		table_count(table, profile_entry(writer->profile, index)->figures.tally.calls);
	}
}

/* One row for each counter of the whole run, whose function is empty, and in JSON also for each of every function. */
static void write_counters(struct writer *writer)
{
	static const struct column long_columns[] = {
		{"function", NULL, UNIT_NONE}, {"counter", "Counter", UNIT_NONE}, {"value", "Total", UNIT_NONE}};
	struct table table = TABLE_OF(long_columns);
	add_counter_rows(writer, &table, &writer->counters, NULL);
	for (size_t i = 0; writer->format == FORMAT_JSON && i < writer->profile->entries.count && i < writer->lines;
	     i++) {
		const struct entry *entry = profile_entry(writer->profile, writer->order[i]);
		if (entry->figures.kind < KIND_PATH)
			add_counter_rows(writer, &table, &writer->links[writer->order[i]], entry->name);
	}
	write_table(writer, &table, "counters", "Counters", 0);
}

static void write_counters_by_function(struct writer *writer)
{
	struct column wide_columns[MAX_SHOWN_COUNTERS + 1] = {{0}};
	uint32_t types[MAX_SHOWN_COUNTERS];
	size_t count = 0;
	EACH_CHILD (index, writer, &writer->counters) {
		const struct entry *counter = profile_entry(writer->profile, index);
		if (count < MAX_SHOWN_COUNTERS && type_is_counter(counter->figures.type)) {
			wide_columns[count].heading = counter->name;
			types[count++] = counter->figures.type;
		}
	}
	wide_columns[count].heading = "Name";

	struct table table = {.columns = wide_columns, .width = count + 1};
	for (size_t i = 0; i < writer->profile->entries.count && table.count / table.width < writer->lines; i++) {
		const struct entry *entry = profile_entry(writer->profile, writer->order[i]);
		const struct links *links = &writer->links[writer->order[i]];
		if (entry->figures.kind >= KIND_PATH || links->first_child == NO_ITEM)
			continue;
		for (size_t column = 0; column < count; column++) {
			const struct figures *counter = find_counter(writer, links, types[column]);
			add_if(&table, counter, counter ? counter->tally.calls : 0);
		}
		table_text(&table, describe(writer, entry, 0));
	}
	write_table(writer, &table, "", "Counters by function (exclusive)", 0);
}

static void write_summary(struct writer *writer)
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
	const struct totals *totals = &writer->profile->totals;
	double cost = totals->event_cost > 0 ? totals->event_cost : NAN, duration = (double)totals->duration;
	/* Counting a throttled call costs about half as much as an event. */
	double overhead =
		cost * ((double)totals->events + (double)totals->untraced_calls / 2) + (double)totals->flush_time;

	struct table table = TABLE_OF(summary_columns);
	table_count(&table, totals->duration);
	table_count(&table, totals->ranks);
	table_count(&table, totals->threads);
	table_real(&table, instructions_per_cycle(writer, &writer->counters));
	table_count(&table, totals->events);
	table_real(&table, cost);
	add_if(&table, totals->flush_time || writer->format != FORMAT_TEXT, totals->flush_time);
	table_real(&table, overhead);
	table_real(&table, overhead / duration / (double)totals->threads);
	table_real(&table, overhead * (double)totals->worst_events / (double)totals->events / duration);
	if (writer->format == FORMAT_TEXT)
		table_write_sideways(&table, writer->file);
	else
		table_write_members(&table, 0, writer->file);
	writer->failed |= table.failed;
	table_clear(&table);
}

static void write_notes(struct writer *writer)
{
	static const struct column note_columns[] = {{"text", "Notes", UNIT_NONE}};
	const struct totals *totals = &writer->profile->totals;
	struct table table = TABLE_OF(note_columns);
	bool throttled = false;
	MAP_EACH (const struct entry, entry, &writer->profile->entries) {
		throttled |= entry->figures.tally.untraced_calls;
		if (entry->figures.kind == KIND_NOTE)
			table_text(&table, entry->name);
	}
	if (throttled)
		table_text(&table, "A throttled function's calls are all counted, but its times cover only those "
		                   "before it was throttled.");
	if (totals->paths_folded)
		table_text(&table, "Call paths were too deep or too many: the others count as exclusive time of the "
		                   "nearest one shown.");
	if (totals->incomplete)
		table_text(&table, "The profile is incomplete: memory ran out, or there were too many functions or "
		                   "levels of calls.");
	write_table(writer, &table, "notes", "", 0);
}

/* Without any, the paths would only repeat the other tables. */
static bool has_nested_paths(const struct writer *writer)
{
	EACH_CHILD (root, writer, &writer->roots)
		if (writer->links[root].first_child != NO_ITEM)
			return true;
	return false;
}

static void write_all(struct writer *writer)
{
	struct table table = TABLE_OF(columns);
	if (writer->format == FORMAT_CSV) {
		for (const struct section *section = sections; section < sections_end; section++)
			add_section(writer, &table, section);
		write_table(writer, &table, "", "", 0);
		return;
	}

	fputs(writer->format == FORMAT_JSON ? "{" : "", writer->file);
	write_summary(writer);
	for (const struct section *section = sections; section < sections_end; section++) {
		if (section->first == KIND_PATH && writer->format == FORMAT_TEXT && !has_nested_paths(writer))
			continue;
		size_t found = add_section(writer, &table, section);
		write_table(writer, &table, section->key, section->title, found - table.count / table.width);
	}
	write_counters(writer);
	if (writer->format == FORMAT_TEXT)
		write_counters_by_function(writer);
	write_notes(writer);
	fputs(writer->format == FORMAT_JSON ? "}\n" : "", writer->file);
}

bool profile_write_largest(const struct profile *profile, enum format format, size_t lines, FILE *file)
{
	struct writer writer = {.profile = profile,
	                        .format = format,
	                        .lines = lines,
	                        .file = file,
	                        .order = calloc(profile->entries.count + 1, sizeof *writer.order),
	                        .links = calloc(profile->entries.count + 1, sizeof *writer.links),
	                        .text = calloc(2, MAX_PATH_TEXT)};
	writer.failed = !writer.order || !writer.links || !writer.text;
	if (!writer.failed) {
		sort_and_link(&writer);
		write_all(&writer);
	}
	free(writer.order);
	free(writer.links);
	free(writer.text);
	return !writer.failed;
}

bool profile_write(const struct profile *profile, enum format format, size_t lines, FILE *file)
{
	return profile_write_largest(profile, format, format == FORMAT_TEXT ? lines : SIZE_MAX, file);
}
