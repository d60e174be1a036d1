/* traceprv profile: the tables of TRACECC_MODE=profile, from a trace; or the filter file that they suggest. */
#include "analyzer/analyses/filter_advice.h"
#include "analyzer/analyses/trace_profile.h"
#include "analyzer/commands/command.h"
#include "analyzer/model/pass.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/paragraph.h"

static void suggest_filter(const struct profile *profile, struct trace *trace, struct output_file output)
{
	g_autofree char *saving = filter_advice_write(profile, trace, output.file);
	output_close(&output);
	g_autofree char *message = g_strdup_printf("%s Rebuild with --trace-filter=%s.", saving, output.path);
	if (output.path)
		paragraph_write(stdout, "", message);
}

int profile_main(const struct subcommand *command, char **argv)
{
	gboolean all = FALSE, suggests = FALSE;
	g_auto(GStrv) names = NULL;
	const GOptionEntry options[] = {
		{"region", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &names,
	         "Count only the time in this region or function; may be repeated", "NAME"},
		{"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show every row of the text tables, not only the largest", NULL},
		{"suggest-filter", 0, 0, G_OPTION_ARG_NONE, &suggests,
	         "Write a file for --trace-filter instead, to -o or TRACE.suggested.filter", NULL},
		{0},
	};
	struct command_arguments arguments =
		command_parse(command, argv, TAKES_OUTPUT | TAKES_FORMAT | TAKES_WINDOW, options);
	g_autoptr(Trace) trace = command_open(&arguments, arguments.operands[0]);
	struct named_region *region = trace && names ? region_find_any(trace, names) : NULL;
	if (!trace || (names && !region))
		return EXIT_FAILURE;

	const struct profile *profile = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model))
		profile = trace_profile_attach_with(model, (struct trace_profile_options){.region = region});
	g_clear_pointer(&region, region_free);
	struct output_file output = command_output(&arguments, suggests ? ".suggested.filter" : NULL);
	all |= arguments.format != FORMAT_TEXT;
	if (suggests)
		suggest_filter(profile, trace, output);
	else if (profile_write(profile, arguments.format, all ? SIZE_MAX : PROFILE_USUAL_LINES, output.file))
		output_close(&output);
	else
		tool_exit(EXIT_FAILURE, "memory ran out while the tables were written.");
	return trace_status(trace);
}
