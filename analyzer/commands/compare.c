/* traceprv compare: what changed between runs, and a gate against regressions. */
#include "analyzer/analyses/compare/reading.h"
#include "analyzer/commands/command.h"
#include "analyzer/model/start_up.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/report/page.h"
#include "analyzer/write/comparison.h"
#include "tools-common/both.h"

enum { EXIT_SLOWER = 3, USUAL_LINES = 10 };

static double parse_share(const char *text)
{
	char *end;
	double percent = g_ascii_strtod(text, &end);
	if (end == text || !(percent >= 0 && percent < 1e9) || strcmp(g_strstrip(end), "%") != 0)
		tool_exit(EXIT_USAGE, "--fail-above '%s' is not a percentage, such as 5%%.", text);
	return percent / 100;
}

static bool is_profile(const char *path)
{
	return g_str_has_suffix(path, ".json");
}

/* Opens a trace, or reads a profile and returns NULL. */
static struct trace *open_run(const struct command_arguments *arguments, const char *path, struct compared_run *run)
{
	if (g_str_has_suffix(path, ".profile.txt"))
		tool_exit(EXIT_FAILURE, "%s is for people; name the .profile.json beside it.", path);
	if (is_profile(path)) {
		if (command_has_window(arguments))
			tool_exit(EXIT_USAGE, "%s is a profile, which has no window.", path);
		if (!reading_profile(path, arguments->whole, run))
			exit(EXIT_FAILURE);
		return NULL;
	}
	struct trace *trace = command_open(arguments, path);
	if (!trace)
		exit(EXIT_FAILURE);
	if (!arguments->whole)
		start_up_skip(trace);
	return trace;
}

struct run_pair {
	struct trace *traces[2];
	struct compared_run *runs;
};

static void read_run(void *context, unsigned index)
{
	struct run_pair *pair = context;
	if (pair->traces[index])
		pair->runs[index] = reading_trace(pair->traces[index]);
}

/* Reads two at a time, since most of the work on one needs the records in order. Returns the exit status. */
static int read_runs(const struct command_arguments *arguments, const GPtrArray *paths, struct compared_run *runs)
{
	int status = EXIT_SUCCESS;
	for (guint first = 0; first < paths->len; first += 2) {
		struct run_pair pair = {.runs = runs + first};
		guint count = MIN(paths->len - first, 2);
		for (guint i = 0; i < count; i++)
			pair.traces[i] = open_run(arguments, paths->pdata[first + i], &pair.runs[i]);
		if (pair.traces[0] && pair.traces[1])
			pair.traces[1]->hides_progress = true;
		run_each(read_run, &pair, count, true);
		for (guint i = 0; i < count; i++) {
			status |= pair.traces[i] ? trace_status(pair.traces[i]) : 0;
			g_clear_pointer(&pair.traces[i], trace_file_close);
		}
	}
	return status;
}

static int compare_names(const void *first, const void *second)
{
	return strcmp(*(char *const *)first, *(char *const *)second);
}

/* A folder stands for the traces and profiles in it. */
static void add_paths(const char *path, GPtrArray *all)
{
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	if (!folder) {
		g_ptr_array_add(all, g_strdup(path));
		return;
	}
	GPtrArray *paths = g_ptr_array_new();
	for (const char *name; (name = g_dir_read_name(folder));)
		if (*name != '.' && (g_str_has_suffix(name, ".prv") || g_str_has_suffix(name, ".prv.gz") ||
		                     g_str_has_suffix(name, ".profile.json")))
			g_ptr_array_add(paths, g_build_filename(path, name, NULL));
	if (!paths->len)
		tool_exit(EXIT_FAILURE, "%s has no .prv, .prv.gz or .profile.json file.", path);
	g_ptr_array_sort(paths, compare_names);
	g_ptr_array_extend_and_steal(all, paths);
}

/* The index of the first operand of the second side. */
static guint find_second_side(char **operands)
{
	guint count = g_strv_length(operands);
	for (guint i = 1; i + 1 < count; i++)
		if (strcmp(operands[i], "vs") == 0)
			return i + 1;
	if (count != 2)
		tool_exit(EXIT_USAGE, "name two runs or folders, or put the word vs between two lists: traceprv "
		                      "compare A1 A2 vs B1 B2");
	return 1;
}

static int judge(const struct comparison *comparison, double limit, const char *limit_text)
{
	double change = figure_change(&comparison->runtime) / comparison->runtime.means[BEFORE];
	const double *quickest = comparison->steady.quickest;
	bool fails = comparison_certain_rise(comparison) > limit;
	if (change > limit)
		tool_say("the runtime has risen by %.1f%%, which is over %s%s.", 100 * change, limit_text,
		         fails ? "" : ", but perhaps only through noise; more runs would tell");
	else if (fails)
		tool_say(
			"the least disturbed runtime has risen by %.1f%%, which is over %s, and the program's own code "
			"explains that.",
			100 * (quickest[AFTER] / quickest[BEFORE] - 1), limit_text);
	return fails ? EXIT_SLOWER : EXIT_SUCCESS;
}

int compare_main(const struct subcommand *command, char **argv)
{
	gboolean all = FALSE;
	g_autofree char *limit_text = NULL, *page_path = NULL;
	const GOptionEntry options[] = {
		{"fail-above", 0, 0, G_OPTION_ARG_STRING, &limit_text,
	         "End with status 3 if B is slower by more, and beyond the noise", "5%"},
		{"html", 0, 0, G_OPTION_ARG_FILENAME, &page_path, "Also write a page, with both timelines aligned",
	         "FILE"},
		{"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show every row of the tables, not only the largest changes",
	         NULL},
		{0},
	};
	struct command_arguments arguments = command_parse(
		command, argv, TAKES_OUTPUT | TAKES_FORMAT | TAKES_MARKDOWN | TAKES_WINDOW | TAKES_WHOLE, options);
	double limit = limit_text ? parse_share(limit_text) : INFINITY;
	guint second = find_second_side(arguments.operands);

	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	guint earlier = 0;
	for (guint i = 0; arguments.operands[i]; i++) {
		if (second == 1 || i != second - 1)
			add_paths(arguments.operands[i], paths);
		earlier = i < second ? paths->len : earlier;
	}
	g_autofree struct compared_run *runs = g_new(struct compared_run, paths->len);
	int status = read_runs(&arguments, paths, runs);
	g_autoptr(GArray) before = g_array_new(FALSE, FALSE, sizeof(struct compared_run));
	g_autoptr(GArray) after = g_array_new(FALSE, FALSE, sizeof(struct compared_run));
	g_array_set_clear_func(before, (GDestroyNotify)run_clear);
	g_array_set_clear_func(after, (GDestroyNotify)run_clear);
	g_array_append_vals(before, runs, earlier);
	g_array_append_vals(after, runs + earlier, paths->len - earlier);

	struct comparison comparison = comparison_make(before, after);
	struct output_file output = command_output(&arguments, NULL);
	comparison_write(&comparison, arguments.format, all ? SIZE_MAX : USUAL_LINES, output.file);
	output_close(&output);
	if (page_path) {
		output = output_open(page_path, arguments.operands);
		page_write_comparison(&comparison, output.file);
		output_close(&output);
	}
	g_array_unref(comparison.entries);

	return status ? status : judge(&comparison, limit, limit_text);
}
