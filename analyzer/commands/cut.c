/* traceprv cut: a window of a trace, given by times or by the calls of a region. */
#include <inttypes.h>

#include "analyzer/analyses/region.h"
#include "analyzer/commands/command.h"
#include "analyzer/read/reader.h"
#include "analyzer/write/excerpt.h"
#include "base/ranges.h"

struct region_calls {
	struct named_region *region;
	struct range wanted; /* counted from 1 on each row */
	uint64_t *calls, most_calls;
	struct time_window window;
};

static void find_marks(void *context, const struct trace_record *records, size_t count)
{
	struct region_calls *marks = context;
	for (const struct trace_record *record = records; record < records + count; record++) {
		int step = record->kind == RECORD_EVENT ? region_step(marks->region, record) : 0;
		if (!step)
			continue;
		uint64_t call = marks->calls[record->row] += step > 0;
		marks->most_calls = MAX(marks->most_calls, call);
		if (call >= marks->wanted.first && call <= marks->wanted.last)
			marks->window = (struct time_window){MIN(marks->window.from, record->time),
			                                     step > 0 ? UINT64_MAX : record->time};
	}
}

/* Narrows the trace's window to the time from the earliest entry of the first call to the latest exit of the last. */
static bool narrow_to_region(struct trace *trace, const char *name, const char *calls)
{
	struct region_calls marks = {.wanted = {1, UINT32_MAX}};
	if (calls && !range_parse(calls, 1, UINT32_MAX, &marks.wanted))
		tool_exit(EXIT_USAGE, "--calls '%s' is not a number from 1 or a range such as 10-12.", calls);
	if (!(marks.region = region_find(trace, name)))
		return false;

	for (bool read = false; !read; g_free(marks.calls)) {
		region_reset(marks.region);
		marks.calls = g_new0(uint64_t, trace->row_count);
		marks.window = (struct time_window){UINT64_MAX, 0};
		marks.most_calls = 0;
		read = reader_read(trace, find_marks, &marks);
	}
	region_free(marks.region);

	if (marks.most_calls < (calls ? marks.wanted.last : 1))
		tool_say("no thread enters '%s' more than %" PRIu64 " times, so nothing was written.", name,
		         marks.most_calls);
	else if (marks.window.from >= marks.window.to)
		tool_say("those calls of '%s' take no time, so nothing was written.", name);
	else
		trace->window = marks.window;
	return trace->window.from == marks.window.from && trace->window.to == marks.window.to;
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
	AUTO_ARGUMENTS arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_WINDOW, options);
	if (!region && (calls || (!arguments.window.from && arguments.window.to == UINT64_MAX)))
		tool_exit(EXIT_USAGE, calls ? "--calls needs --region."
		                            : "say what to cut out, with --from and --to or with --region.");
	g_autoptr(Trace) trace = trace_open(arguments.operands[0], arguments.window);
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
