/* traceprv efficiency: the POP metrics of one trace or of a scaling series, and what loses the most time. */
#include "analyzer/write/efficiency.h"
#include "analyzer/commands/command.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/paragraph.h"

/* Appends the trace's efficiency; false if there is none. Sets `status` to failure if the trace is damaged. */
static bool analyse_trace(const char *path, const struct command_arguments *arguments, const char *name,
                          GArray *efficiencies, int *status)
{
	g_autoptr(Trace) trace = command_open(arguments, path);
	struct named_region *region = trace && name ? region_find(trace, name) : NULL;
	if (!trace || (name && !region))
		return false;

	struct efficiency efficiency =
		efficiency_analyse(trace, (struct efficiency_options){arguments->whole, .region = region});
	g_array_append_val(efficiencies, efficiency);
	*status |= trace_status(trace);
	if (!region)
		return true;

	region_free(region);
	if (efficiency.metrics.runtime == 0)
		tool_say("no thread of %s spends any time in '%s'.", path, name);
	return efficiency.metrics.runtime > 0;
}

static void write_efficiencies(const struct efficiency *efficiencies, size_t count, enum scaling scaling,
                               enum format format, FILE *file)
{
	struct metrics *metrics = g_new(struct metrics, count);
	for (size_t i = 0; i < count; i++)
		metrics[i] = efficiencies[i].metrics;
	struct table figures = metrics_table(metrics, count, scaling);

	if (format == FORMAT_CSV)
		table_write(&figures, format, file);
	else if (format == FORMAT_TEXT)
		table_write_sideways(&figures, file);
	for (size_t i = 0; format == FORMAT_JSON && i < count; i++) {
		fputs(i ? ",\n" : "[", file);
		efficiency_write_json(&efficiencies[i], &figures, i, file);
		fputs(i + 1 == count ? "]\n" : "", file);
	}
	for (size_t i = 0; format == FORMAT_TEXT && i < count; i++) {
		if (count > 1)
			paragraph_write(file, "\n== ", metrics[i].trace);
		efficiency_write_text(&efficiencies[i], file);
	}
	for (size_t i = 0; format == FORMAT_CSV && i < count; i++)
		for (guint caveat = 0; caveat < efficiencies[i].caveats->len; caveat++)
			tool_say("%s: %s", metrics[i].trace, (const char *)efficiencies[i].caveats->pdata[caveat]);
	table_clear(&figures);
	g_free(metrics);
}

int efficiency_main(const struct subcommand *command, char **argv)
{
	static const char *const scalings[] = {"strong", "weak", NULL};
	g_autofree char *region = NULL, *scaling_name = NULL;
	const GOptionEntry options[] = {
		{"region", 0, 0, G_OPTION_ARG_FILENAME, &region, "Count only the time in this region or function",
	         "NAME"},
		{"scaling", 0, 0, G_OPTION_ARG_STRING, &scaling_name,
	         "How several traces compare: strong (the default) or weak", "KIND"},
		{0},
	};
	struct command_arguments arguments =
		command_parse(command, argv, TAKES_OUTPUT | TAKES_FORMAT | TAKES_WINDOW | TAKES_WHOLE, options);
	enum scaling scaling = command_choice("--scaling", scaling_name, scalings);
	struct output_file output = command_output(&arguments, NULL);

	g_autoptr(GArray) efficiencies = g_array_new(FALSE, FALSE, sizeof(struct efficiency));
	g_array_set_clear_func(efficiencies, (GDestroyNotify)efficiency_clear);
	int status = EXIT_SUCCESS;
	for (char **path = arguments.operands; *path; path++) {
		if (!analyse_trace(*path, &arguments, region, efficiencies, &status)) {
			output_discard(&output);
			return EXIT_FAILURE;
		}
	}
	write_efficiencies((struct efficiency *)efficiencies->data, efficiencies->len, scaling, arguments.format,
	                   output.file);
	output_close(&output);
	return status;
}
