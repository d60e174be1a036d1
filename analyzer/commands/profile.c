/* traceprv profile: the tables of TRACECC_MODE=profile, from a trace; or the filter file that they suggest. */
#include "analyzer/analyses/profiler.h"
#include "analyzer/analyses/prose.h"
#include "analyzer/analyses/suggestion.h"
#include "analyzer/commands/command.h"
#include "analyzer/read/reader.h"
#include "analyzer/write/output.h"

static bool write_tables(const struct profile *profile, const struct arguments *arguments, size_t lines)
{
	struct output output;
	if (!output_open(&output, arguments->output, arguments->operands))
		return false;
	bool whole = profile_write(profile, arguments->format, lines, output.file);
	if (!whole)
		command_say("memory ran out, so rows are missing from the tables.");
	return output_close(&output) && whole;
}

static bool suggest_filter(const struct profile *profile, struct trace *trace, const struct arguments *arguments)
{
	struct weights weights = {.trace = trace};
	reader_read(trace, weights_add, &weights);

	g_autofree char *path =
		arguments->output ? g_strdup(arguments->output) : trace_sibling(trace->path, ".suggested.filter");
	struct output output;
	if (!output_open(&output, path, arguments->operands))
		return false;
	bool to_file = output.path;
	g_autofree char *saving = suggestion_write(profile, &weights, output.file);
	if (!output_close(&output))
		return false;
	g_autofree char *message = g_strdup_printf("%s Rebuild with --trace-filter=%s.", saving, path);
	if (to_file)
		prose_write(stdout, "", message);
	return true;
}

int profile_main(const struct command *command, char **argv)
{
	gboolean all = FALSE, suggests = FALSE;
	const GOptionEntry options[] = {
		{"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show every row of the text tables, not only the largest", NULL},
		{"suggest-filter", 0, 0, G_OPTION_ARG_NONE, &suggests,
	         "Write a file for --trace-filter instead, to -o or TRACE.suggested.filter", NULL},
		{0},
	};
	AUTO_ARGUMENTS arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_FORMAT | TAKES_WINDOW, options);
	g_autoptr(Trace) trace = trace_open(arguments.operands[0], arguments.window);
	if (!trace)
		return EXIT_FAILURE;

	struct profiler *profiler;
	while (!reader_read(trace, profiler_add, profiler = profiler_new(trace)))
		profiler_free(profiler);
	struct profile *profile = profiler_finish(profiler);
	bool written = suggests ? suggest_filter(profile, trace, &arguments)
	                        : write_tables(profile, &arguments, all ? SIZE_MAX : PROFILE_USUAL_LINES);
	profile_free(profile);
	return written ? reader_status(trace) : EXIT_FAILURE;
}
