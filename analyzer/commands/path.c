/* traceprv path: the critical path, by region and call, and by rank. */
#include "analyzer/analyses/graph/path.h"
#include "analyzer/commands/graph_command.h"
#include "analyzer/write/paragraph.h"
#include "base/json.h"
#include "base/units.h"
#include "events/label.h"

enum { USUAL_LINES = 20 };

/* The path's time in one code or on one rank, and the rank or the code that has most of it. */
struct path_total {
	uint32_t index, largest;
	uint64_t time, largest_time;
};

static int longest_first(const void *first, const void *second)
{
	const struct path_total *a = first, *b = second;
	return a->time != b->time ? (a->time < b->time) - (a->time > b->time)
	                          : (a->index > b->index) - (a->index < b->index);
}

/* A GArray of struct path_total, the longest first. */
static GArray *sum_steps(const struct graph *graph, const struct critical_path *path, bool by_rank, guint most)
{
	struct map pairs = MAP_WITH(&trace_allocator, struct path_step, SIZE_MAX);
	GArray *totals = g_array_new(FALSE, TRUE, sizeof(struct path_total));
	g_array_set_size(totals, by_rank ? graph->trace->task_count : (guint)graph->codes.count);
	MAP_EACH (const struct path_step, step, &path->steps) {
		uint32_t rank = graph->trace->rows[step->row].task, index = by_rank ? rank : step->code;
		struct path_step *pair = map_get(&pairs, step->code, rank);
		struct path_total *total = &g_array_index(totals, struct path_total, index);
		total->index = index;
		total->time += step->time;
		if ((pair->time += step->time) > total->largest_time) {
			total->largest = by_rank ? step->code : rank;
			total->largest_time = pair->time;
		}
	}
	map_clear(&pairs);
	g_array_sort(totals, longest_first);
	guint count = 0;
	while (count < MIN(totals->len, most) && g_array_index(totals, struct path_total, count).time)
		count++;
	return g_array_set_size(totals, count);
}

static void add_code(struct table *table, const struct graph *graph, uint32_t code)
{
	g_autofree char *name = graph_code_name(graph, code);
	struct label_location location = label_location(graph_code_line(graph, code));
	table_text(table, graph_code_kind_name(graph, code));
	table_text(table, name);
	table_text(table, *location.text ? location.text : NULL);
}

static void add_time(struct table *table, const struct graph *graph, uint64_t time)
{
	table_count(table, time);
	table_real(table, (double)time / (double)graph_runtime(graph));
}

#define CODE_COLUMNS(heading)                                    \
	{"kind", NULL, UNIT_NONE}, {"name", heading, UNIT_NONE}, \
	{                                                        \
		"location", "Line", UNIT_NONE                    \
	}
#define TIME_COLUMNS                            \
	{"time_ns", "On path", UNIT_TIME},      \
	{                                       \
		"share", "Share", UNIT_FRACTION \
	}

static struct table regions_table(const struct graph *graph, const struct critical_path *path, guint most)
{
	static const struct column columns[] = {TIME_COLUMNS,
	                                        {"mean_ns", "Mean", UNIT_TIME},
	                                        {"imbalance_ns", "Imbalance", UNIT_TIME},
	                                        {"rank", "Mostly on rank", UNIT_NONE},
	                                        CODE_COLUMNS("Region or call")};
	struct table table = TABLE_OF(columns);
	g_autoptr(GArray) totals = sum_steps(graph, path, false, most);
	for (guint i = 0; i < totals->len; i++) {
		const struct path_total *total = &g_array_index(totals, struct path_total, i);
		uint64_t mean = path->codes[total->index].mean;
		add_time(&table, graph, total->time);
		table_count(&table, mean);
		table_count(&table, total->time - MIN(mean, total->time));
		table_count(&table, total->largest);
		add_code(&table, graph, total->index);
	}
	return table;
}

static struct table ranks_table(const struct graph *graph, const struct critical_path *path, guint most)
{
	static const struct column columns[] = {{"rank", "Rank", UNIT_NONE}, TIME_COLUMNS, CODE_COLUMNS("Mostly in")};
	struct table table = TABLE_OF(columns);
	g_autoptr(GArray) totals = sum_steps(graph, path, true, most);
	for (guint i = 0; i < totals->len; i++) {
		const struct path_total *total = &g_array_index(totals, struct path_total, i);
		table_count(&table, total->index);
		add_time(&table, graph, total->time);
		add_code(&table, graph, total->largest);
	}
	return table;
}

static struct table steps_table(const struct graph *graph, const struct critical_path *path)
{
	static const struct column columns[] = {
		{"rank", NULL, UNIT_NONE}, {"thread", NULL, UNIT_NONE}, TIME_COLUMNS, CODE_COLUMNS(NULL)};
	struct table table = TABLE_OF(columns);
	MAP_EACH (const struct path_step, step, &path->steps) {
		table_count(&table, graph->trace->rows[step->row].task);
		table_count(&table, graph->trace->rows[step->row].thread + 1);
		add_time(&table, graph, step->time);
		add_code(&table, graph, step->code);
	}
	return table;
}

static void write_and_clear(struct table table, enum format format, FILE *file)
{
	table_write(&table, format, file);
	table_clear(&table);
}

static void write_json(const struct graph *graph, const struct critical_path *path, FILE *file)
{
	struct json json = {file, .is_spaced = true};
	json_begin(&json, NULL, '{');
	json_count(&json, "from_ns", graph->span.from);
	json_count(&json, "to_ns", graph->span.to);
	json_count(&json, "runtime_ns", graph_runtime(graph));
	json.space = "\n";
	write_and_clear(regions_table(graph, path, G_MAXUINT), FORMAT_JSON, json_value(&json, "regions"));
	json.space = "\n";
	write_and_clear(ranks_table(graph, path, G_MAXUINT), FORMAT_JSON, json_value(&json, "ranks"));
	json.space = "\n";
	write_and_clear(steps_table(graph, path), FORMAT_JSON, json_value(&json, "steps"));
	json_end(&json, '}');
	fputc('\n', file);
}

static void write_text(const struct graph *graph, const struct critical_path *path, guint most, FILE *file)
{
	fprintf(file, "The critical path lasts %s, from %s to %s.\n\n", units_time(graph_runtime(graph)).text,
	        units_time(graph->span.from).text, units_time(graph->span.to).text);
	write_and_clear(regions_table(graph, path, most), FORMAT_TEXT, file);
	if (graph->trace->task_count > 1) {
		fputc('\n', file);
		write_and_clear(ranks_table(graph, path, most), FORMAT_TEXT, file);
	}
	fputc('\n', file);
	paragraph_write(file, "",
	                "Only time on the path lengthens the run. Imbalance is that time less a thread's mean. "
	                "`traceprv whatif --speedup NAME=2` or `--balance NAME` predicts what a change would gain.");
}

int path_main(const struct subcommand *command, char **argv)
{
	gboolean all = FALSE;
	const GOptionEntry options[] = {
		{"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show every row of the text tables, not only the largest", NULL},
		{0},
	};
	struct command_arguments arguments = command_parse(command, argv, GRAPH_COMMAND_TAKES, options);
	g_autoptr(Trace) trace = trace_file_open(arguments.operands[0], arguments.window);
	g_autoptr(Model) model = NULL;
	const struct graph *graph = trace ? graph_command_read(trace, &arguments, &model, "critical path") : NULL;
	if (!graph)
		return EXIT_FAILURE;

	struct critical_path path = path_find(graph, NULL, NULL);
	struct output_file output = command_output(&arguments, NULL);
	if (arguments.format == FORMAT_JSON)
		write_json(graph, &path, output.file);
	else if (arguments.format == FORMAT_CSV)
		write_and_clear(steps_table(graph, &path), FORMAT_CSV, output.file);
	else
		write_text(graph, &path, all ? G_MAXUINT : USUAL_LINES, output.file);
	output_close(&output);
	path_clear(&path);
	return EXIT_SUCCESS;
}
