/* traceprv whatif: the runtime after faster or balanced regions, or on another network. */
#include <math.h>

#include "analyzer/analyses/graph/tolerance.h"
#include "analyzer/commands/graph_command.h"
#include "base/units.h"

enum { MAX_SUGGESTIONS = 8 };
#define TOLERATED_SLOWDOWN 0.05

static void add_change(GArray *changes, struct change change)
{
	if (changes->len == REPLAY_MAX_CHANGES)
		tool_exit(EXIT_USAGE, "there are too many changes: the limit is %d, and a --balance counts twice.",
		          REPLAY_MAX_CHANGES);
	g_array_append_val(changes, change);
}

/* The name stays in `text`. */
static struct change parse_speedup(char *text)
{
	char *equals = strrchr(text, '='), *end = NULL;
	double factor = equals ? g_ascii_strtod(equals + 1, &end) : 0;
	if (!end || !(factor >= 0.001) || *end || equals == text)
		tool_exit(EXIT_USAGE, "--speedup '%s' is not a name and a factor of 0.001 or more, such as solve=2.",
		          text);
	*equals = '\0';
	return (struct change){CHANGE_SCALE, .name = text, .factor = 1 / factor};
}

static struct network parse_network(const char *kind, const char *latency, char *bandwidth)
{
	static const char *const kinds[] = {"measured", "ideal", NULL};
	uint64_t bytes = 0;
	if (bandwidth && g_str_has_suffix(bandwidth, "/s"))
		bandwidth[strlen(bandwidth) - 2] = '\0';
	if (bandwidth && (!units_parse_size(bandwidth, &bytes) || !bytes))
		tool_exit(EXIT_USAGE,
		          "--bandwidth '%s' is not a size a second, above 0: it takes " UNITS_SIZE_FORMS ".",
		          bandwidth);
	return (struct network){command_choice("--network", kind, kinds), latency, bandwidth,
	                        (double)command_time("--latency", latency, 0), bytes ? 1e9 / (double)bytes : 0};
}

/* False after saying that the window has no such code. */
static bool check_name(const struct graph *graph, const struct change *change)
{
	g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
	for (uint32_t code = 0; code < graph->codes.count; code++) {
		enum code_kind kind = graph_code(graph, code)->kind;
		if ((change->kind == CHANGE_SCALE || code_is_own_work(kind)) &&
		    graph_code_is_called(graph, code, change->name))
			return true;
		if (kind != CODE_NONE && code_is_own_work(kind) && others->len < MAX_SUGGESTIONS)
			g_ptr_array_add(others, graph_code_name(graph, code));
	}
	g_ptr_array_add(others, NULL);
	g_autofree char *list = g_strjoinv("', '", (char **)others->pdata);
	tool_say("%s has no %s '%s' in this window%s%s%s. `traceprv path --all` lists names.", graph->trace->path,
	         change->kind == CHANGE_SCALE ? "region or call" : "region", change->name,
	         *list ? "; among those it has are '" : "", list, *list ? "'" : "");
	return false;
}

static struct table predict(const struct graph *graph, const struct scenario *scenario)
{
	static const struct column columns[] = {
		{"from_ns", "From", UNIT_TIME},
		{"to_ns", "To", UNIT_TIME},
		{"runtime_ns", "Measured runtime", UNIT_TIME},
		{"predicted_ns", "Predicted runtime", UNIT_TIME},
		{"gain_ns", NULL, UNIT_TIME},
		{NULL, "Gain", UNIT_TIME},
		{NULL, "Loss", UNIT_TIME},
		{"speedup", "Speed-up", UNIT_NONE},
		{"measured_latency_ns", "Lowest measured latency", UNIT_TIME},
		{"measured_bandwidth", "Highest measured bandwidth", UNIT_RATE},
		{"tolerated_latency_ns", "Latency that slows it by 5%", UNIT_TIME},
	};
	struct table table = TABLE_OF(columns);
	int64_t gain = (int64_t)graph_runtime(graph) - (int64_t)scenario->predicted;
	table_count(&table, graph->span.from);
	table_count(&table, graph->span.to);
	table_count(&table, graph_runtime(graph));
	table_count(&table, scenario->predicted);
	table_integer(&table, gain);
	table_real(&table, gain >= 0 ? (double)gain : NAN);
	table_real(&table, gain < 0 ? (double)-gain : NAN);
	table_real(&table, scenario->predicted ? (double)graph_runtime(graph) / (double)scenario->predicted : NAN);
	table_real(&table, graph->latency > 0 ? graph->latency : NAN);
	table_real(&table, graph->ns_per_byte > 0 ? 1e9 / graph->ns_per_byte : NAN);
	table_real(&table, round(tolerance_find(graph, scenario, TOLERATED_SLOWDOWN)));
	return table;
}

static void write_prediction(const struct table *table, enum format format, FILE *file)
{
	if (format == FORMAT_TEXT) {
		table_write_sideways(table, file);
	} else if (format == FORMAT_CSV) {
		table_write(table, format, file);
	} else {
		fputc('{', file);
		table_write_members(table, 0, file);
		fputs("}\n", file);
	}
}

int whatif_main(const struct subcommand *command, char **argv)
{
	g_auto(GStrv) speedups = NULL, balances = NULL;
	g_autofree char *network = NULL, *latency = NULL, *bandwidth = NULL;
	const GOptionEntry options[] = {
		{"speedup", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &speedups,
	         "Make this region, function, call or FILE:LINE so many times faster", "NAME=FACTOR"},
		{"balance", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &balances,
	         "Share this region's work evenly between threads and ranks", "NAME"},
		{"network", 0, 0, G_OPTION_ARG_STRING, &network, "measured (the default), or ideal: MPI takes no time",
	         "KIND"},
		{"latency", 0, 0, G_OPTION_ARG_STRING, &latency, "The network's latency, such as 2us", "TIME"},
		{"bandwidth", 0, 0, G_OPTION_ARG_STRING, &bandwidth, "What it carries in a second, such as 10GB",
	         "SIZE"},
		{0},
	};
	struct command_arguments arguments = command_parse(command, argv, GRAPH_COMMAND_TAKES, options);
	g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct change));
	for (char **text = speedups; text && *text; text++)
		add_change(changes, parse_speedup(*text));
	for (char **name = balances; name && *name; name++) {
		add_change(changes, (struct change){CHANGE_BALANCE_THREADS, .name = *name});
		add_change(changes, (struct change){CHANGE_BALANCE_RANKS, .name = *name});
	}
	struct scenario scenario = {(struct change *)changes->data, changes->len,
	                            .network = parse_network(network, latency, bandwidth)};

	g_autoptr(Trace) trace = command_open(&arguments, arguments.operands[0]);
	g_autoptr(Model) model = NULL;
	const struct graph *graph = trace ? graph_command_read(trace, &arguments, &model, "prediction") : NULL;
	for (size_t i = 0; graph && i < scenario.count; i++)
		if (!check_name(graph, &scenario.changes[i]))
			return EXIT_FAILURE;
	if (!graph)
		return EXIT_FAILURE;
	graph_replay(graph, &scenario, 1);
	if (scenario.withheld) {
		tool_say("%s gives no prediction, because %s.", trace->path, scenario.withheld);
		return EXIT_FAILURE;
	}

	struct table table = predict(graph, &scenario);
	struct output_file output = command_output(&arguments, NULL);
	write_prediction(&table, arguments.format, output.file);
	output_close(&output);
	table_clear(&table);
	return EXIT_SUCCESS;
}
