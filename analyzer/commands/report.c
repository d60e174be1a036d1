/* traceprv report: one HTML page about a trace. */
#include "analyzer/commands/command.h"
#include "analyzer/read/reader.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/report/page.h"
#include "analyzer/write/output.h"

int report_main(const struct subcommand *command, char **argv)
{
	AUTO_ARGUMENTS arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_WINDOW, NULL);
	g_autoptr(Trace) trace = trace_file_open(arguments.operands[0], arguments.window);
	g_autofree char *path =
		arguments.output ? g_strdup(arguments.output) : trace_sibling(arguments.operands[0], ".html");
	struct output_file output;
	if (!trace || !output_open(&output, path, arguments.operands))
		return EXIT_FAILURE;

	bool exact = page_write(trace, output.file);
	if (!output_close(&output))
		return EXIT_FAILURE;
	if (strcmp(path, "-") != 0)
		tool_say("wrote %s; open it in a browser.%s", path,
		         exact ? "" : " Its timeline is reduced; --from and --to give an exact window.");
	return reader_status(trace);
}
