/* traceprv export: a trace as JSON for Perfetto and Chrome's tracing page. */
#include "analyzer/commands/command.h"
#include "analyzer/read/reader.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/perfetto.h"

int export_main(const struct subcommand *command, char **argv)
{
	struct command_arguments arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_WINDOW, NULL);
	g_autoptr(Trace) trace = command_open(&arguments, arguments.operands[0]);
	if (!trace)
		return EXIT_FAILURE;
	trace_allow_any_order(trace);

	struct output_file output = command_output(&arguments, ".perfetto.json");
	/* What is written directly cannot be taken back, so the first reading only learns the trace's faults. */
	if (!output.temporary)
		reader_read(trace, NULL, NULL);
	while (!perfetto_write(trace, output.file)) {
		output_discard(&output);
		output = command_output(&arguments, ".perfetto.json");
	}
	output_close(&output);
	if (output.path)
		tool_say("wrote %s; open it in Perfetto or chrome://tracing.", output.path);
	return trace_status(trace);
}
