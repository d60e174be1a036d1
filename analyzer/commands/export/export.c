/* traceprv export: a trace as JSON for Perfetto and Chrome's tracing page, or as an OTF2 archive. */
#include "analyzer/commands/export/export.h"

#include "analyzer/read/reader.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/perfetto.h"

struct command_arguments export_parse(const struct subcommand *command, char **argv, enum export_format *format)
{
	g_autofree char *text = NULL;
	const GOptionEntry options[] = {
		{"format", 0, 0, G_OPTION_ARG_STRING, &text, "perfetto (the default), or otf2 for Vampir and Scalasca",
	         "FORMAT"},
		{0},
	};
	struct command_arguments arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_WINDOW, options);
	*format = command_choice("--format", text, (const char *const[]){"perfetto", "otf2", NULL});
	return arguments;
}

int export_main(const struct subcommand *command, char **argv)
{
	enum export_format format;
	struct command_arguments arguments = export_parse(command, argv, &format);
	if (format == EXPORT_OTF2)
		return command_become("export-otf2", argv,
		                      "Tracecc writes OTF2 only if it was built with libotf2 3.0 or later.");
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
