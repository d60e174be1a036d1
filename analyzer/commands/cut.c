/* traceprv cut: a window of a trace, given by times or by the calls of a region. */
#include <inttypes.h>

#include "analyzer/analyses/region.h"
#include "analyzer/commands/command.h"
#include "analyzer/model/pass.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/excerpt.h"
#include "base/ranges.h"

struct region_calls {
	struct range wanted; /* counted from 1 on each row */
	uint64_t *calls, most_calls;
	struct time_window window;
};

static void cross_region(void *context, uint32_t row, uint64_t time, bool enters)
{
	struct region_calls *found = context;
	uint64_t call = found->calls[row] += enters;
	found->most_calls = MAX(found->most_calls, call);
	if (call >= found->wanted.first && call <= found->wanted.last)
		found->window = (struct time_window){MIN(found->window.from, time), enters ? UINT64_MAX : time};
}

/* Narrows the trace's window to the time from the earliest entry of the first call to the latest exit of the last. */
static bool narrow_to_region(struct trace *trace, const char *name, const char *calls)
{
	struct region_calls found = {.wanted = {1, UINT32_MAX}};
	if (calls && !range_parse(calls, 1, UINT32_MAX, &found.wanted))
		tool_exit(EXIT_USAGE, "--calls '%s' is not a number from 1 or a range such as 10-12.", calls);
	struct named_region *region = region_find(trace, name);
	if (!region)
		return false;

	g_autofree uint64_t *counts = g_new(uint64_t, trace->row_count);
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model)) {
		memset(counts, 0, trace->row_count * sizeof *counts);
		found = (struct region_calls){found.wanted, counts, 0, {UINT64_MAX, 0}};
		region_attach(region, model, cross_region, &found);
	}
	region_free(region);

	if (found.most_calls < (calls ? found.wanted.last : 1))
		tool_say("no thread enters '%s' more than %" PRIu64 " times, so nothing was written.", name,
		         found.most_calls);
	else if (found.window.from >= found.window.to)
		tool_say("those calls of '%s' take no time, so nothing was written.", name);
	else
		trace->window = found.window;
	return trace->window.from == found.window.from && trace->window.to == found.window.to;
}

int cut_main(const struct subcommand *command, char **argv)
{
	g_autofree char *region = NULL, *calls = NULL;
	const GOptionEntry options[] = {
		{"region", 0, 0, G_OPTION_ARG_FILENAME, &region,
	         "Cut from the first entry of this region to its last exit", "NAME"},
		{"calls", 0, 0, G_OPTION_ARG_STRING, &calls, "Take only these calls of the region, counted from 1",
	         "N[-M]"},
		{0},
	};
	struct command_arguments arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_WINDOW, options);
	if (!region && (calls || !command_has_window(&arguments)))
		tool_exit(EXIT_USAGE, calls ? "--calls needs --region."
		                            : "say what to cut out, with --from and --to or with --region.");
	g_autoptr(Trace) trace = command_open(&arguments, arguments.operands[0]);
	if (!trace)
		return EXIT_FAILURE;
	g_autofree char *path = excerpt_path(trace, arguments.output, ".cut");
	if (region && !narrow_to_region(trace, region, calls))
		return EXIT_FAILURE;

	g_autofree char *name = g_path_get_basename(trace->path);
	g_autofree char *note =
		g_strdup_printf("cut from %s, starting at %" PRIu64 " ns; messages that cross either end are left out",
	                        name, trace->window.from);
	return excerpt_write(trace, &(struct excerpt){.path = path, .note = note});
}
