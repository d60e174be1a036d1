/* traceprv export: a trace as JSON for Perfetto and Chrome's tracing page. */
#include "analyzer/commands/command.h"
#include "analyzer/read/reader.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/output.h"
#include "analyzer/write/perfetto.h"

int export_main(const struct subcommand *command, char **argv)
{
	AUTO_ARGUMENTS arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_WINDOW, NULL);
	g_autoptr(Trace) trace = trace_file_open(arguments.operands[0], arguments.window);
	if (!trace)
		return EXIT_FAILURE;
	trace->messages_in_any_order = true;

	g_autofree char *path =
		arguments.output ? g_strdup(arguments.output) : trace_sibling(trace->path, ".perfetto.json");
	struct output_file output;
	for (;; output_discard(&output)) {
		if (!output_open(&output, path, arguments.operands))
			return EXIT_FAILURE;
		if (!output.temporary)
			reader_prepare(trace);
		if (perfetto_write(trace, output.file))
			break;
	}
	if (!output_close(&output))
		return EXIT_FAILURE;
	if (strcmp(path, "-") != 0)
		tool_say("wrote %s; open it in Perfetto or chrome://tracing.", path);
	return reader_status(trace);
}
