/* traceprv profile: the tables of TRACECC_MODE=profile, from a trace. */
#include "analyzer/command.h"
#include "analyzer/output.h"
#include "analyzer/profiler.h"
#include "analyzer/reader.h"

int profile_main(const struct command *command, char **argv)
{
	gboolean all = FALSE;
	const GOptionEntry options[] = {
		{"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show every row of the text tables, not only the largest", NULL},
		{0},
	};
	AUTO_ARGUMENTS arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_FORMAT | TAKES_WINDOW, options);
	g_autoptr(Trace) trace = trace_open(arguments.operands[0], arguments.window);
	struct output output;
	if (!trace || !output_open(&output, arguments.output, arguments.operands))
		return EXIT_FAILURE;

	struct profiler *profiler;
	while (!reader_read(trace, profiler_add, profiler = profiler_new(trace)))
		profiler_free(profiler);
	struct profile *profile = profiler_finish(profiler);
	bool whole = profile_write(profile, arguments.format, all ? SIZE_MAX : PROFILE_USUAL_LINES, output.file);
	profile_free(profile);
	if (!whole)
		command_say("memory ran out, so rows are missing from the tables.");
	return output_close(&output) && whole ? reader_status(trace) : EXIT_FAILURE;
}
