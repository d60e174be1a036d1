/* traceprv report: one HTML page about a trace, or about the scaling of several and the largest of them. */
#include "analyzer/commands/command.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/report/page.h"
#include "analyzer/write/efficiency.h"

/* Opens every trace, and keeps the last of those with most threads. Adds the efficiencies if there are several. */
static struct trace *open_largest(const struct command_arguments *arguments, GArray *efficiencies, int *status)
{
	g_autoptr(Trace) largest = NULL;
	uint32_t most = 0;
	for (char **path = arguments->operands; *path; path++) {
		g_autoptr(Trace) trace = command_open(arguments, *path);
		if (!trace || !arguments->operands[1])
			return g_steal_pointer(&trace);
		struct efficiency efficiency = efficiency_analyse(trace, (struct efficiency_options){0});
		g_array_append_val(efficiencies, efficiency);
		*status |= trace_status(trace);
		if (efficiency.metrics.workers >= most) {
			Trace *smaller = largest;
			largest = trace;
			trace = smaller;
			most = efficiency.metrics.workers;
		}
	}
	return g_steal_pointer(&largest);
}

int report_main(const struct subcommand *command, char **argv)
{
	struct sources sources = {0};
	g_autofree char *scaling_name = NULL;
	const GOptionEntry options[] = {SOURCES_OPTIONS(sources), COMMAND_SCALING_OPTION(scaling_name), {0}};
	struct command_arguments arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_WINDOW, options);
	g_autoptr(GArray) efficiencies = g_array_new(FALSE, FALSE, sizeof(struct efficiency));
	g_array_set_clear_func(efficiencies, (GDestroyNotify)efficiency_clear);
	struct page_series series = {efficiencies, COMMAND_SCALING(scaling_name)};
	int status = EXIT_SUCCESS;
	g_autoptr(Trace) trace = open_largest(&arguments, efficiencies, &status);
	if (!trace)
		return EXIT_FAILURE;

	struct output_file output = command_output(&arguments, efficiencies->len ? ".scaling.html" : ".html");
	bool exact = page_write(trace, &sources, series, output.file);
	output_close(&output);
	if (output.path)
		tool_say("wrote %s; open it in a browser.%s%s", output.path,
		         sources.shown ? " It has lines of your source, which --no-source leaves out." : "",
		         exact ? "" : " Its timeline is reduced; traceprv view is exact at every zoom.");
	g_strfreev(sources.folders);
	return status | trace_status(trace);
}
