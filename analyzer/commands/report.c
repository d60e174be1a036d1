/* traceprv report: one HTML page about a trace, or about the scaling of several and the largest of them. */
#include "analyzer/commands/command.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/report/page.h"
#include "analyzer/write/efficiency.h"

/* Analyses the traces if there are several. */
static struct page_series analyse_series(const GPtrArray *traces, enum scaling scaling)
{
	struct page_series series = {.scaling = scaling};
	if (traces->len == 1)
		return series;
	series.runs = g_new(struct efficiency, series.count = traces->len);
	efficiency_analyse_series((struct trace **)traces->pdata, NULL, series.count, false, scaling, series.runs);
	for (size_t i = 0; i < series.count; i++)
		series.shown =
			series.runs[i].metrics.workers >= series.runs[series.shown].metrics.workers ? i : series.shown;
	return series;
}

int report_main(const struct subcommand *command, char **argv)
{
	struct sources sources = {0};
	g_autofree char *scaling_name = NULL;
	const GOptionEntry options[] = {SOURCES_OPTIONS(sources), COMMAND_SCALING_OPTION(scaling_name), {0}};
	struct command_arguments arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_WINDOW, options);
	enum scaling scaling = COMMAND_SCALING(scaling_name);
	g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)trace_file_close);
	for (char **path = arguments.operands; *path; path++) {
		struct trace *trace = command_open(&arguments, *path);
		if (!trace)
			return EXIT_FAILURE;
		g_ptr_array_add(traces, trace);
	}

	struct output_file output = command_output(&arguments, traces->len > 1 ? ".scaling.html" : ".html");
	struct page_series series = analyse_series(traces, scaling);
	bool exact = page_write(traces->pdata[series.shown], &sources, series, output.file);
	output_close(&output);
	if (output.path)
		tool_say("wrote %s; open it in a browser.%s%s", output.path,
		         sources.shown ? " It has lines of your source, which --no-source leaves out." : "",
		         exact ? "" : " Its timeline is reduced; traceprv view is exact at every zoom.");
	g_strfreev(sources.folders);
	for (size_t i = 0; i < series.count; i++)
		efficiency_clear(&series.runs[i]);
	g_free(series.runs);
	int status = EXIT_SUCCESS;
	for (guint i = 0; i < traces->len; i++)
		status |= trace_status((struct trace *)traces->pdata[i]);
	return status;
}
