#include "analyzer/report/page.h"

#include <string.h>

#include "analyzer/analyses/histogram.h"
#include "analyzer/analyses/matrix.h"
#include "analyzer/analyses/trace_profile.h"
#include "analyzer/model/pass.h"
#include "analyzer/report/timeline.h"
#include "analyzer/write/efficiency.h"
#include "base/json.h"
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

/* Starts a member on a line of its own. */
static FILE *member(struct json *json, const char *key)
{
	json->space = "\n";
	return json_value(json, key);
}

static void write_table(FILE *file, struct table table)
{
	table_write(&table, FORMAT_JSON, file);
	table_clear(&table);
}

/* The path as a word for the shell that traceprv does not take for an option. */
static char *shell_word(const char *path)
{
	g_autofree char *operand = g_strconcat(path[0] == '-' ? "./" : "", path, NULL);
	bool plain = !operand[strspn(operand, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "./_-+")];
	return plain ? g_steal_pointer(&operand) : g_shell_quote(operand);
}

/* The data is the `Report` of page/types.d.ts. */
bool page_write(struct trace *trace, FILE *file)
{
	struct timeline *timeline = NULL;
	const struct profile *profile = NULL;
	const struct histogram *histogram = NULL;
	struct matrix *matrix = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model)) {
		timeline = timeline_attach(model);
		profile = trace_profile_attach(model);
		histogram = histogram_attach(model, 0, false);
		matrix = matrix_attach(model, (trace->task_count + MATRIX_SIZE - 1) / MATRIX_SIZE);
	}

	g_autofree char *name = g_path_get_basename(trace->path), *word = shell_word(trace->path);
	struct json json = {.file = file};
	fputs(page_start, file);
	json_begin(&json, NULL, '{');
	json_text(&json, "name", name);
	text_write_json(member(&json, "shellWord"), word);
	text_write_json(member(&json, "date"), trace->date);
	text_write_json(member(&json, "version"), TRACECC_VERSION);
	write_table(member(&json, "histogram"), histogram_total(histogram));
	write_table(member(&json, "matrix"), matrix_pairs(matrix));
	fprintf(member(&json, "matrixGroup"), "%u", matrix->group);

	struct efficiency efficiency = efficiency_analyse(trace, (struct efficiency_options){0});
	struct table figures = metrics_table(&efficiency.metrics, 1, SCALING_STRONG);
	efficiency_write_json(&efficiency, &figures, 0, member(&json, "efficiency"));
	table_clear(&figures);
	efficiency_clear(&efficiency);

	if (!profile_write(profile, FORMAT_JSON, PROFILE_LINES, member(&json, "profile")))
		g_error("out of memory");
	bool exact = timeline_write(timeline, member(&json, "timeline"));
	json_end(&json, '}');
	fputs(page_end, file);
	return exact;
}
