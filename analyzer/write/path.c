#include "analyzer/write/path.h"

#include "events/label.h"

#define CODE_COLUMNS(heading)                                    \
	{"kind", NULL, UNIT_NONE}, {"name", heading, UNIT_NONE}, \
	{                                                        \
		"location", "Line", UNIT_NONE                    \
	}
#define PATH_COLUMNS                            \
	{"time_ns", "On path", UNIT_TIME},      \
	{                                       \
		"share", "Share", UNIT_FRACTION \
	}
#define WAIT_COLUMNS                       \
	{"time_ns", "Waiting", UNIT_TIME}, \
	{                                  \
		"wait", "Kind", UNIT_NONE  \
	}

static const char *const wait_names[WAIT_KINDS] = {
	[WAIT_LATE_SENDER] = "late_sender",
	[WAIT_LATE_RECEIVER] = "late_receiver",
	[WAIT_PROGRESS] = "progress",
	[WAIT_COLLECTIVE] = "collective",
	[WAIT_FORK] = "fork",
	[WAIT_BARRIER] = "barrier",
	[WAIT_LOCK] = "lock",
	[WAIT_TASK] = "task",
	[WAIT_DEVICE] = "device",
	[WAIT_HOST] = "host",
};

/* A row of a table: the sum of the times that have its key. The code and the rank are those of the longest part. */
struct path_sum {
	struct map_key key;
	double time, longest;
	uint32_t code, rank;
};

static void add_part(struct map *sums, uint64_t major, uint64_t minor, struct path_sum part)
{
	struct path_sum *sum = map_get(sums, major, minor);
	sum->time += part.time;
	if (part.time > sum->longest)
		*sum = (struct path_sum){sum->key, sum->time, part.time, part.code, part.rank};
}

static int longest_first(const void *first, const void *second, G_GNUC_UNUSED void *context)
{
	const struct path_sum *a = first, *b = second;
	return (a->time < b->time) - (a->time > b->time);
}

/* Afterwards the map can only be listed and cleared. */
static void keep_longest(struct map *sums, size_t most)
{
	g_qsort_with_data(sums->items, (gint)sums->count, sums->item_size, longest_first, NULL);
	sums->count = MIN(sums->count, most);
}

static struct map new_sums(void)
{
	return MAP_WITH(&trace_allocator, struct path_sum, SIZE_MAX);
}

static struct map sum_steps(const struct graph *graph, const struct critical_path *path, bool by_rank, size_t most)
{
	struct map pairs = new_sums(), sums = new_sums();
	MAP_EACH (const struct path_step, step, &path->steps) {
		uint32_t rank = graph->trace->rows[step->row].task;
		add_part(&pairs, step->code, rank,
		         (struct path_sum){.time = (double)step->time, .code = step->code, rank});
	}
	MAP_EACH (const struct path_sum, pair, &pairs)
		add_part(&sums, by_rank ? pair->rank : pair->code, 0, *pair);
	map_clear(&pairs);
	keep_longest(&sums, most);
	return sums;
}

static void add_code(struct table *table, const struct graph *graph, uint32_t code)
{
	g_autofree char *name = graph_code_name(graph, code);
	struct label_location location = label_location(graph_code_line(graph, code));
	table_text(table, graph_code_kind_name(graph, code));
	table_text(table, name);
	table_text(table, *location.text ? location.text : NULL);
}

static void add_time_on_path(struct table *table, const struct graph *graph, uint64_t time)
{
	table_count(table, time);
	table_real(table, (double)time / (double)graph_runtime(graph));
}

struct table path_regions_table(const struct graph *graph, const struct critical_path *path, size_t most)
{
	static const struct column columns[] = {PATH_COLUMNS,
	                                        {"mean_ns", "Mean", UNIT_TIME},
	                                        {"imbalance_ns", "Imbalance", UNIT_TIME},
	                                        {"rank", "Mostly on rank", UNIT_NONE},
	                                        CODE_COLUMNS("Region or call")};
	struct table table = TABLE_OF(columns);
	struct map sums = sum_steps(graph, path, false, most);
	MAP_EACH (const struct path_sum, sum, &sums) {
		const struct path_code *code = &path->codes[sum->code];
		add_time_on_path(&table, graph, code->time);
		table_count(&table, code->mean);
		table_count(&table, code->time - MIN(code->mean, code->time));
		table_count(&table, sum->rank);
		add_code(&table, graph, sum->code);
	}
	map_clear(&sums);
	return table;
}

struct table path_ranks_table(const struct graph *graph, const struct critical_path *path, size_t most)
{
	static const struct column columns[] = {{"rank", "Rank", UNIT_NONE}, PATH_COLUMNS, CODE_COLUMNS("Mostly in")};
	struct table table = TABLE_OF(columns);
	struct map sums = sum_steps(graph, path, true, most);
	MAP_EACH (const struct path_sum, sum, &sums) {
		table_count(&table, sum->rank);
		add_time_on_path(&table, graph, (uint64_t)sum->time);
		add_code(&table, graph, sum->code);
	}
	map_clear(&sums);
	return table;
}

struct table path_steps_table(const struct graph *graph, const struct critical_path *path)
{
	static const struct column columns[] = {
		{"rank", NULL, UNIT_NONE}, {"thread", NULL, UNIT_NONE}, PATH_COLUMNS, CODE_COLUMNS(NULL)};
	struct table table = TABLE_OF(columns);
	MAP_EACH (const struct path_step, step, &path->steps) {
		table_count(&table, graph->trace->rows[step->row].task);
		table_count(&table, graph->trace->rows[step->row].thread + 1);
		add_time_on_path(&table, graph, step->time);
		add_code(&table, graph, step->code);
	}
	return table;
}

/* A key's `minor` is the kind of wait. Clears the sums. */
static struct table list_waits(struct table table, const struct graph *graph, struct map *sums, bool has_rank,
                               size_t most)
{
	keep_longest(sums, most);
	MAP_EACH (const struct path_sum, sum, sums) {
		table_count(&table, (uint64_t)(sum->time + 0.5));
		table_text(&table, wait_names[sum->key.minor]);
		if (has_rank)
			table_count(&table, sum->rank);
		add_code(&table, graph, sum->code);
	}
	map_clear(sums);
	return table;
}

struct table path_waits_table(const struct graph *graph, const struct causes *causes, size_t most)
{
	static const struct column columns[] = {WAIT_COLUMNS, CODE_COLUMNS("Seen in")};
	struct map sums = new_sums();
	for (size_t place = 0; place < graph->places.count; place++) {
		uint32_t code = graph->places.items[place].code;
		for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
			if (causes->waits[place][kind])
				add_part(&sums, code, kind,
				         (struct path_sum){.time = (double)causes->waits[place][kind], .code = code});
	}
	return list_waits(TABLE_OF(columns), graph, &sums, false, most);
}

struct table path_causes_table(const struct graph *graph, const struct causes *causes, size_t most)
{
	static const struct column columns[] = {
		WAIT_COLUMNS, {"rank", "Caused by rank", UNIT_NONE}, CODE_COLUMNS("In")};
	struct map sums = new_sums();
	MAP_EACH (const struct cause, cause, &causes->causes) {
		uint32_t code = graph->places.items[cause->place].code, rank = graph->trace->rows[cause->row].task;
		add_part(&sums, (uint64_t)code << 32 | rank, cause->kind,
		         (struct path_sum){.time = cause->time, .code = code, rank});
	}
	return list_waits(TABLE_OF(columns), graph, &sums, true, most);
}
