#include "analyzer/report/page.h"

#include <string.h>

#include "analyzer/analyses/view.h"
#include "analyzer/model/pass.h"
#include "analyzer/read/labels.h"
#include "analyzer/report/summary.h"
#include "analyzer/report/timeline.h"
#include "analyzer/report/verdict.h"

enum { COLOURED_LABELS = 300 };

#define FILE_TEXT(name) ".incbin \"" PAGE_FOLDER "/" name "\"\n"
#define TEXT(text) ".ascii \"" text "\"\n"

/* The page before and after its data. The scripts make one module, in this order. */
extern const char page_start[], page_end[];
/* clang-format off */
__asm__(".pushsection .rodata\n"
        "page_start:\n"
        TEXT("<style>") FILE_TEXT("style.css") TEXT("</style>") FILE_TEXT("body.html")
        TEXT("<script id='data' type='application/json'>") ".byte 0\n"
        "page_end:\n"
        TEXT("</script><script type='module'>")
        FILE_TEXT("common.js") FILE_TEXT("colours.js")
        FILE_TEXT("data/rows.js") FILE_TEXT("data/lanes.js") FILE_TEXT("data/embedded.js") FILE_TEXT("data/served.js")
        FILE_TEXT("data/feed.js") FILE_TEXT("state.js")
        FILE_TEXT("timeline/painter.js") FILE_TEXT("timeline/plot.js") FILE_TEXT("timeline/wording.js")
        FILE_TEXT("timeline/legend.js") FILE_TEXT("timeline/panel.js") FILE_TEXT("timeline/gestures.js")
        FILE_TEXT("timeline/toolbar.js") FILE_TEXT("timeline/search.js") FILE_TEXT("timeline/save.js")
        FILE_TEXT("panels/verdict.js") FILE_TEXT("panels/samples.js") FILE_TEXT("panels/profile.js")
        FILE_TEXT("panels/histogram.js") FILE_TEXT("panels/matrix.js") FILE_TEXT("main.js")
        TEXT("</script></html>\\n") ".byte 0\n"
        ".popsection");
/* clang-format on */

/* Only a served page may connect, and only to its server. */
static const char head[] = "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
			   "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
			   "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; connect-src '%s'; "
			   "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
			   "<link rel='icon' href='data:,'>\n<title>Trace report</title>\n%s";

static void add_label(void *labels, uint32_t type, int64_t value, const char *label)
{
	if (value && ((GPtrArray *)labels)->len < COLOURED_LABELS)
		g_ptr_array_add(labels, (char *)(type_role(type) == ROLE_CONSTRUCT ? type_row(type)->label : label));
}

/* A view has the labels of the .pcf, so that all pages of one run give them the same colours. */
static void write_view(const struct trace *trace, const GArray *types, const char *name, struct json *json)
{
	struct view_options view;
	view_parse(name, &view);
	g_autoptr(GPtrArray) labels = g_ptr_array_new();
	for (guint i = 0; i < types->len; i++)
		if (view_follows(&view, g_array_index(types, uint32_t, i), true) == FOLLOW_FRAMES)
			labels_each_value(trace->labels, g_array_index(types, uint32_t, i), add_label, labels);

	json->space = "\n";
	json_begin(json, NULL, '{');
	json_text(json, "name", name);
	json_text(json, "title", view.type ? labels_type(trace->labels, view.type) : NULL);
	json_begin(json, "labels", '[');
	for (guint i = 0; i < labels->len; i++)
		json_text(json, NULL, labels->pdata[i]);
	json_end(json, ']');
	json_end(json, '}');
}

static void write_rows(const struct trace *trace, struct json *json)
{
	json_begin(json, "threads", '[');
	for (uint32_t task = 0; task < trace->task_count; task++)
		json_count(json, NULL, trace->tasks[task].rows);
	json_end(json, ']');
	json_begin(json, "rowNames", '[');
	for (const struct trace_row *row = trace->rows; row < trace->rows + trace->row_count; row++)
		json_text(json, NULL, g_str_has_prefix(row->name, "THREAD 1.") ? "" : row->name);
	json_end(json, ']');
}

/* The path as a word for the shell that traceprv does not take for an option. */
static char *shell_word(const char *path)
{
	g_autofree char *operand = g_strconcat(path[0] == '-' ? "./" : "", path, NULL);
	bool plain = !operand[strspn(operand, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "./_-+")];
	return plain ? g_steal_pointer(&operand) : g_shell_quote(operand);
}

/* Ends the `Page` with what is known of the trace, and then the page itself. */
static void write_end(const struct trace *trace, const GPtrArray *views, struct json *json)
{
	g_autofree char *name = g_path_get_basename(trace->path), *word = shell_word(trace->path);
	struct time_window span = trace_span(trace);
	json_text(json, "name", name);
	json_text(json, "shellWord", word);
	json_text(json, "date", trace->date);
	json_text(json, "version", TRACECC_VERSION);
	json_count(json, "from", span.from);
	json_count(json, "to", span.to);
	json_bool(json, "cutsStart", span.from || trace->excerpt);
	json_bool(json, "cutsEnd", span.to < trace->duration || trace->excerpt);
	write_rows(trace, json);

	g_autoptr(GArray) types = labels_types(trace->labels);
	json_begin(json, "views", '[');
	for (guint i = 0; i < views->len; i++)
		write_view(trace, types, views->pdata[i], json);
	json_end(json, ']');
	json_end(json, '}');
	fputs(page_end, json->file);
}

bool page_write(struct trace *trace, struct sources *sources, FILE *file)
{
	const struct summary *summary = NULL;
	struct timeline *timeline = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model)) {
		summary = summary_attach(model);
		timeline = timeline_attach(model);
	}

	struct json json = {.file = file};
	g_autoptr(GPtrArray) views = g_ptr_array_new();
	fprintf(file, head, "none", page_start);
	json_begin(&json, NULL, '{');
	json_begin(&json, "embedded", '{');
	summary_write(summary, json_value(&json, "summary"));
	bool exact = timeline_write(timeline, views, json_value(&json, "timeline"));
	verdict_write(trace, sources, json_value(&json, "verdict"));
	json_end(&json, '}');
	write_end(trace, views, &json);
	return exact;
}

void page_write_served(const struct trace *trace, FILE *file)
{
	g_autoptr(GArray) types = labels_types(trace->labels);
	g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func(g_free);
	for (const char *const *name = timeline_named_views; *name; name++) {
		struct view_options view;
		view_parse(*name, &view);
		bool occurs = view.kind == VIEW_STATES || !trace->has_pcf;
		for (guint i = 0; i < types->len; i++)
			occurs |= view_follows(&view, g_array_index(types, uint32_t, i), true);
		if (occurs)
			g_ptr_array_add(views, g_strdup(*name));
	}
	for (guint i = 0; i < types->len; i++)
		g_ptr_array_add(views, timeline_view_of_type(g_array_index(types, uint32_t, i)));

	struct json json = {.file = file};
	fprintf(file, head, "self", page_start);
	json_begin(&json, NULL, '{');
	write_end(trace, views, &json);
}
