/* traceprv path: the critical path by region, call and rank; or the waits and their causes. */
#include "analyzer/write/path.h"
#include "analyzer/commands/graph_command.h"
#include "analyzer/write/paragraph.h"
#include "base/json.h"
#include "base/units.h"

enum { USUAL_LINES = 20 };

struct keyed_table {
	const char *key; /* in JSON; NULL ends a list */
	struct table table;
	bool is_in_text;
};

/* CSV is the last table alone. Clears the tables. */
static void write_tables(const struct graph *graph, struct keyed_table *tables, enum format format, FILE *file)
{
	struct json json = {file, .is_spaced = true};
	if (format == FORMAT_JSON) {
		json_begin(&json, NULL, '{');
		json_count(&json, "from_ns", graph->span.from);
		json_count(&json, "to_ns", graph->span.to);
		json_count(&json, "runtime_ns", graph_runtime(graph));
	} else if (format == FORMAT_TEXT) {
		fprintf(file, "The window from %s to %s lasts %s.\n\n", units_time(graph->span.from).text,
		        units_time(graph->span.to).text, units_time(graph_runtime(graph)).text);
	}
	for (; tables->key; table_clear(&tables++->table)) {
		json.space = "\n";
		if (format == FORMAT_JSON) {
			table_write(&tables->table, format, json_value(&json, tables->key));
		} else if (format == FORMAT_CSV ? !tables[1].key : tables->is_in_text && tables->table.count) {
			table_write(&tables->table, format, file);
			fputs(format == FORMAT_TEXT ? "\n" : "", file);
		}
	}
	fputs(format == FORMAT_JSON ? "}\n" : "", file);
}

/* Each returns the text's last sentences. */
static const char *write_path(const struct graph *graph, size_t most, enum format format, FILE *file)
{
	struct critical_path path = path_find(graph, NULL, NULL);
	write_tables(
		graph,
		(struct keyed_table[]){{"regions", path_regions_table(graph, &path, most), true},
	                               {"ranks", path_ranks_table(graph, &path, most), graph->trace->task_count > 1},
	                               {"steps", path_steps_table(graph, &path), false},
	                               {0}},
		format, file);
	path_clear(&path);
	return "Only time on the critical path lengthens the run. Imbalance is that time less a thread's mean. "
	       "`traceprv whatif --speedup NAME=2` or `--balance NAME` predicts what a change would gain.";
}

static const char *write_waits(const struct graph *graph, size_t most, enum format format, FILE *file)
{
	struct causes causes = causes_find(graph);
	bool has_any = causes.causes.count;
	write_tables(graph,
	             (struct keyed_table[]){{"waits", path_waits_table(graph, &causes, most), true},
	                                    {"causes", path_causes_table(graph, &causes, most), true},
	                                    {0}},
	             format, file);
	causes_clear(&causes);
	return has_any ? "Both tables divide the same waiting, summed over all threads."
	               : "No thread waits for another.";
}

int path_main(const struct subcommand *command, char **argv)
{
	gboolean all = FALSE, waits = FALSE;
	const GOptionEntry options[] = {
		{"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show every row of the text tables, not only the largest", NULL},
		{"waits", 0, 0, G_OPTION_ARG_NONE, &waits, "Show the waits and the work that caused them instead",
	         NULL},
		{0},
	};
	struct command_arguments arguments = command_parse(command, argv, GRAPH_COMMAND_TAKES, options);
	g_autoptr(Trace) trace = command_open(&arguments, arguments.operands[0]);
	g_autoptr(Model) model = NULL;
	const struct graph *graph =
		trace ? graph_command_read(trace, &arguments, &model, waits ? "waits" : "critical path") : NULL;
	if (!graph)
		return EXIT_FAILURE;

	struct output_file output = command_output(&arguments, NULL);
	size_t most = all || arguments.format != FORMAT_TEXT ? SIZE_MAX : USUAL_LINES;
	const char *ending = (waits ? write_waits : write_path)(graph, most, arguments.format, output.file);
	if (arguments.format == FORMAT_TEXT)
		paragraph_write(output.file, "", ending);
	output_close(&output);
	return EXIT_SUCCESS;
}
