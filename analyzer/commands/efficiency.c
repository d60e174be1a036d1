/* traceprv efficiency: the POP metrics of one trace or of a scaling series, and what loses the most time. */
#include "analyzer/write/efficiency.h"
#include "analyzer/analyses/wording.h"
#include "analyzer/commands/command.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/paragraph.h"

/* Appends each trace's efficiency in the region, which may be NULL. False after saying why one has none. */
static bool analyse_traces(const GPtrArray *traces, const char *name, bool whole, enum scaling scaling,
                           GArray *efficiencies)
{
	g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func((GDestroyNotify)region_free);
	for (guint i = 0; name && i < traces->len; i++) {
		struct named_region *region = region_find(traces->pdata[i], name);
		if (!region)
			return false;
		g_ptr_array_add(regions, region);
	}
	guint first = efficiencies->len;
	struct efficiency *results =
		&g_array_index(g_array_set_size(efficiencies, first + traces->len), struct efficiency, first);
	efficiency_analyse_series((struct trace **)traces->pdata, name ? (struct named_region **)regions->pdata : NULL,
	                          traces->len, whole, scaling, results);
	for (guint i = 0; name && i < traces->len; i++)
		if (results[i].metrics.runtime == 0) {
			tool_say("no thread of %s spends any time in '%s'.", results[i].metrics.trace, name);
			return false;
		}
	return true;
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
			paragraph_write(file, "\n== ",
			                metrics[i].region ? intern_format("%s, %s", metrics[i].trace, metrics[i].region)
			                                  : metrics[i].trace);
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
	g_autofree char *scaling_name = NULL;
	g_auto(GStrv) regions = NULL;
	const GOptionEntry options[] = {
		{"region", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &regions,
	         "Count only the time in this region or function; each further one gets a column", "NAME"},
		COMMAND_SCALING_OPTION(scaling_name),
		{0},
	};
	struct command_arguments arguments =
		command_parse(command, argv, TAKES_OUTPUT | TAKES_FORMAT | TAKES_WINDOW | TAKES_WHOLE, options);
	enum scaling scaling = COMMAND_SCALING(scaling_name);
	struct output_file output = command_output(&arguments, NULL);

	g_autoptr(GArray) efficiencies = g_array_new(FALSE, FALSE, sizeof(struct efficiency));
	g_array_set_clear_func(efficiencies, (GDestroyNotify)efficiency_clear);
	g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)trace_file_close);
	bool succeeded = true;
	for (char **path = arguments.operands; succeeded && *path; path++) {
		struct trace *trace = command_open(&arguments, *path);
		if ((succeeded = trace))
			g_ptr_array_add(traces, trace);
	}
	for (guint i = 0; succeeded && i < (regions ? g_strv_length(regions) : 1); i++)
		succeeded = analyse_traces(traces, regions ? regions[i] : NULL, arguments.whole, scaling, efficiencies);
	if (!succeeded) {
		output_discard(&output);
		return EXIT_FAILURE;
	}
	int status = EXIT_SUCCESS;
	for (guint i = 0; i < traces->len; i++)
		status |= trace_status((struct trace *)traces->pdata[i]);
	write_efficiencies((struct efficiency *)efficiencies->data, efficiencies->len, scaling, arguments.format,
	                   output.file);
	output_close(&output);
	return status;
}
