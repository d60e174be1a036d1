/* traceprv report: one HTML page with the data, the style and the scripts inside it. */
#include <string.h>

#include "analyzer/analyses/histogram.h"
#include "analyzer/analyses/matrix.h"
#include "analyzer/analyses/trace_profile.h"
#include "analyzer/commands/command.h"
#include "analyzer/read/reader.h"
#include "analyzer/report/timeline.h"
#include "analyzer/write/efficiency.h"
#include "analyzer/write/output.h"
#include "base/text.h"

enum { PROFILE_LINES = 100, MATRIX_SIZE = 96 };

#define FILE_TEXT(name) ".incbin \"" PAGE_FOLDER "/" name "\"\n"
#define TEXT(text) ".ascii \"" text "\"\n"

/* The page before and after its data. The scripts make one module, in this order. */
extern const char page_start[], page_end[];
/* clang-format off */
__asm__(".pushsection .rodata\n"
        "page_start:\n"
        FILE_TEXT("head.html") TEXT("<style>") FILE_TEXT("style.css") TEXT("</style>") FILE_TEXT("body.html")
        TEXT("<script id='data' type='application/json'>") ".byte 0\n"
        "page_end:\n"
        TEXT("</script><script type='module'>")
        FILE_TEXT("common.js") FILE_TEXT("tracks.js") FILE_TEXT("painter.js") FILE_TEXT("timeline.js")
        FILE_TEXT("panels.js") FILE_TEXT("main.js")
        TEXT("</script></html>\\n") ".byte 0\n"
        ".popsection");
/* clang-format on */

/* All that one reading gathers. */
struct report_analyses {
	struct timeline *timeline;
	struct time_use *use;
	struct trace_profile *feed;
	struct histogram *histogram;
	struct matrix matrix;
};

static struct report_analyses start_report(const struct trace *trace)
{
	return (struct report_analyses){
		timeline_new(trace),
		time_use_new(trace, NULL),
		trace_profile_new(trace),
		histogram_new(trace, 0, false),
		{trace, (trace->task_count + MATRIX_SIZE - 1) / MATRIX_SIZE, PAIR_TOTALS_EMPTY}};
}

static void clear_report(struct report_analyses *report)
{
	timeline_free(report->timeline);
	g_clear_pointer(&report->use, time_use_free);
	g_clear_pointer(&report->feed, trace_profile_free);
	histogram_free(report->histogram);
	pair_totals_clear(&report->matrix.pairs);
}

static void add_records(void *context, const struct trace_record *records, size_t count)
{
	struct report_analyses *report = context;
	timeline_add(report->timeline, records, count);
	time_use_add(report->use, records, count);
	trace_profile_add(report->feed, records, count);
	histogram_add(report->histogram, records, count);
	matrix_add(&report->matrix, records, count);
}

static void write_text(FILE *file, const char *key, const char *text)
{
	fprintf(file, "\"%s\":", key);
	text_write_json(file, text);
	fputs(",\n", file);
}

static void write_table(FILE *file, const char *key, struct table table)
{
	fprintf(file, "\"%s\":", key);
	table_write(&table, FORMAT_JSON, file);
	fputs(",\n", file);
	table_clear(&table);
}

/* The path as a word for the shell that traceprv does not take for an option. */
static char *shell_word(const char *path)
{
	g_autofree char *operand = g_strconcat(path[0] == '-' ? "./" : "", path, NULL);
	bool plain = !operand[strspn(operand, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "./_-+")];
	return plain ? g_steal_pointer(&operand) : g_shell_quote(operand);
}

/* Writes the `Report` of page/types.d.ts. Returns whether its timeline is exact. */
static bool write_data(const struct trace *trace, struct report_analyses *report, FILE *file)
{
	g_autofree char *name = g_path_get_basename(trace->path), *word = shell_word(trace->path);
	fputc('{', file);
	write_text(file, "name", name);
	write_text(file, "shellWord", word);
	write_text(file, "date", trace->date);
	write_text(file, "version", TRACECC_VERSION);

	histogram_end(report->histogram);
	write_table(file, "histogram", histogram_total(report->histogram));
	write_table(file, "matrix", matrix_pairs(&report->matrix));
	fprintf(file, "\"matrixGroup\":%u,\n\"efficiency\":", report->matrix.group);

	struct efficiency efficiency = efficiency_compute(g_steal_pointer(&report->use));
	struct table figures = metrics_table(&efficiency.metrics, 1, SCALING_AUTO);
	efficiency_write_json(&efficiency, &figures, 0, file);
	table_clear(&figures);
	efficiency_clear(&efficiency);

	struct profile *profile = trace_profile_finish(g_steal_pointer(&report->feed));
	fputs(",\n\"profile\":", file);
	if (!profile_write_largest(profile, FORMAT_JSON, PROFILE_LINES, file))
		g_error("out of memory");
	profile_free(profile);

	fputs(",\n\"timeline\":", file);
	bool exact = timeline_write(report->timeline, file);
	fputc('}', file);
	return exact;
}

int report_main(const struct subcommand *command, char **argv)
{
	AUTO_ARGUMENTS arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_WINDOW, NULL);
	g_autoptr(Trace) trace = trace_open(arguments.operands[0], arguments.window);
	g_autofree char *path =
		arguments.output ? g_strdup(arguments.output) : trace_sibling(arguments.operands[0], ".html");
	struct output_file output;
	if (!trace || !output_open(&output, path, arguments.operands))
		return EXIT_FAILURE;

	struct report_analyses report = start_report(trace);
	while (!reader_read(trace, add_records, &report)) {
		clear_report(&report);
		report = start_report(trace);
	}
	fputs(page_start, output.file);
	bool exact = write_data(trace, &report, output.file);
	fputs(page_end, output.file);
	clear_report(&report);

	if (!output_close(&output))
		return EXIT_FAILURE;
	if (strcmp(path, "-") != 0)
		tool_say("wrote %s; open it in a browser.%s", path,
		         exact ? "" : " Its timeline is reduced; --from and --to give an exact window.");
	return reader_status(trace);
}
