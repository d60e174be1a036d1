/* traceprv efficiency: the POP metrics of one trace or of a scaling series, and what loses the most time. */
#include "analyzer/analyses/assessment.h"
#include "analyzer/analyses/prose.h"
#include "analyzer/commands/command.h"
#include "analyzer/read/reader.h"
#include "analyzer/write/output.h"

/* Adds the trace's assessment. False if it cannot be made; `status` turns to failure if the trace is damaged. */
static bool assess(const char *path, struct window window, const char *region_name, GArray *assessments, int *status)
{
	g_autoptr(Trace) trace = trace_open(path, window);
	struct region *region = trace && region_name ? region_find(trace, region_name) : NULL;
	if (!trace || (region_name && !region))
		return false;

	struct usage *usage;
	while (!reader_read(trace, usage_add, usage = usage_new(trace, region)))
		usage_free(usage);
	struct assessment assessment = assessment_make(usage);
	g_array_append_val(assessments, assessment);
	*status |= reader_status(trace);
	if (!region)
		return true;

	region_free(region);
	if (assessment.metrics.runtime == 0)
		command_say("no thread of %s spends any time in '%s'.", path, region_name);
	return assessment.metrics.runtime > 0;
}

static void write_assessments(const struct assessment *assessments, size_t count, enum scaling scaling,
                              enum format format, FILE *file)
{
	struct metrics *metrics = g_new(struct metrics, count);
	for (size_t i = 0; i < count; i++)
		metrics[i] = assessments[i].metrics;
	struct table figures = metrics_table(metrics, count, scaling);

	if (format == FORMAT_CSV)
		table_write(&figures, format, file);
	else if (format == FORMAT_TEXT)
		table_write_sideways(&figures, file);
	for (size_t i = 0; format == FORMAT_JSON && i < count; i++) {
		fputs(i ? ",\n" : "[", file);
		assessment_write_json(&assessments[i], &figures, i, file);
		fputs(i + 1 == count ? "]\n" : "", file);
	}
	for (size_t i = 0; format == FORMAT_TEXT && i < count; i++) {
		if (count > 1)
			prose_write(file, "\n== ", metrics[i].trace);
		assessment_write_text(&assessments[i], file);
	}
	for (size_t i = 0; format == FORMAT_CSV && i < count; i++)
		for (guint caveat = 0; caveat < assessments[i].caveats->len; caveat++)
			command_say("%s: %s", metrics[i].trace, (const char *)assessments[i].caveats->pdata[caveat]);
	table_clear(&figures);
	g_free(metrics);
}

int efficiency_main(const struct command *command, char **argv)
{
	static const char *const scalings[] = {"auto", "strong", "weak", NULL};
	g_autofree char *region = NULL, *scaling_name = NULL;
	const GOptionEntry options[] = {
		{"region", 0, 0, G_OPTION_ARG_FILENAME, &region, "Count only the time in this region or function",
	         "NAME"},
		{"scaling", 0, 0, G_OPTION_ARG_STRING, &scaling_name,
	         "How several traces compare: auto (the default), strong or weak", "KIND"},
		{0},
	};
	AUTO_ARGUMENTS arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_FORMAT | TAKES_WINDOW, options);
	enum scaling scaling = command_choice("--scaling", scaling_name, scalings);
	struct output output;
	if (!output_open(&output, arguments.output, arguments.operands))
		return EXIT_FAILURE;

	g_autoptr(GArray) assessments = g_array_new(FALSE, FALSE, sizeof(struct assessment));
	g_array_set_clear_func(assessments, (GDestroyNotify)assessment_clear);
	int status = EXIT_SUCCESS;
	for (char **path = arguments.operands; *path; path++) {
		if (!assess(*path, arguments.window, region, assessments, &status)) {
			output_discard(&output);
			return EXIT_FAILURE;
		}
	}
	write_assessments((struct assessment *)assessments->data, assessments->len, scaling, arguments.format,
	                  output.file);
	return output_close(&output) ? status : EXIT_FAILURE;
}
