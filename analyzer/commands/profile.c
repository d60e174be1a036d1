/* traceprv profile: the tables of TRACECC_MODE=profile, from a trace; or the filter file that they suggest. */
#include "analyzer/analyses/filter_advice.h"
#include "analyzer/analyses/trace_profile.h"
#include "analyzer/commands/command.h"
#include "analyzer/model/pass.h"
#include "analyzer/read/reader.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/output.h"
#include "analyzer/write/paragraph.h"

static bool write_tables(const struct profile *profile, const struct command_arguments *arguments, size_t lines)
{
	struct output_file output;
	if (!output_open(&output, arguments->output, arguments->operands))
		return false;
	bool whole = profile_write(profile, arguments->format, lines, output.file);
	if (!whole)
		tool_say("memory ran out, so rows are missing from the tables.");
	return output_close(&output) && whole;
}

static bool suggest_filter(const struct profile *profile, struct trace *trace,
                           const struct command_arguments *arguments)
{
	g_autofree char *path =
		arguments->output ? g_strdup(arguments->output) : trace_sibling(trace->path, ".suggested.filter");
	struct output_file output;
	if (!output_open(&output, path, arguments->operands))
		return false;
	bool to_file = output.path;
	g_autofree char *saving = filter_advice_write(profile, trace, output.file);
	if (!output_close(&output))
		return false;
	g_autofree char *message = g_strdup_printf("%s Rebuild with --trace-filter=%s.", saving, path);
	if (to_file)
		paragraph_write(stdout, "", message);
	return true;
}

int profile_main(const struct subcommand *command, char **argv)
{
	gboolean all = FALSE, suggests = FALSE;
	const GOptionEntry options[] = {
		{"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show every row of the text tables, not only the largest", NULL},
		{"suggest-filter", 0, 0, G_OPTION_ARG_NONE, &suggests,
	         "Write a file for --trace-filter instead, to -o or TRACE.suggested.filter", NULL},
		{0},
	};
	AUTO_ARGUMENTS arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_FORMAT | TAKES_WINDOW, options);
	g_autoptr(Trace) trace = trace_file_open(arguments.operands[0], arguments.window);
	if (!trace)
		return EXIT_FAILURE;

	const struct profile *profile = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model))
		profile = trace_profile_attach(model);
	bool written = suggests ? suggest_filter(profile, trace, &arguments)
	                        : write_tables(profile, &arguments, all ? SIZE_MAX : PROFILE_USUAL_LINES);
	return written ? reader_status(trace) : EXIT_FAILURE;
}
