/* traceprv iterations: the run's loops, marked or not. */
#include "analyzer/commands/command.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/loops.h"

int iterations_main(const struct subcommand *command, char **argv)
{
	struct command_arguments arguments =
		command_parse(command, argv, TAKES_OUTPUT | TAKES_FORMAT | TAKES_WINDOW, NULL);
	g_autoptr(Trace) trace = command_open(&arguments, arguments.operands[0]);
	if (!trace)
		return EXIT_FAILURE;
	trace_allow_any_order(trace);
	g_autoptr(Model) model = NULL;
	struct loops loops = loops_read(trace, &model);
	struct output_file output = command_output(&arguments, NULL);
	loops_write(&loops, arguments.format, output.file);
	output_close(&output);
	return trace_status(trace);
}
