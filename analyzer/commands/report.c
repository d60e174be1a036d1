/* traceprv report: one HTML page about a trace. */
#include "analyzer/commands/command.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/report/page.h"

int report_main(const struct subcommand *command, char **argv)
{
	struct sources sources = {0};
	const GOptionEntry options[] = {SOURCES_OPTIONS(sources), {0}};
	struct command_arguments arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_WINDOW, options);
	g_autoptr(Trace) trace = command_open(&arguments, arguments.operands[0]);
	if (!trace)
		return EXIT_FAILURE;

	struct output_file output = command_output(&arguments, ".html");
	bool exact = page_write(trace, &sources, output.file);
	output_close(&output);
	if (output.path)
		tool_say("wrote %s; open it in a browser.%s%s", output.path,
		         sources.shown ? " It has lines of your source, which --no-source leaves out." : "",
		         exact ? "" : " Its timeline is reduced; traceprv view is exact at every zoom.");
	g_strfreev(sources.folders);
	return trace_status(trace);
}
