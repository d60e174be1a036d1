#include "analyzer/report/run_data.h"

#include "analyzer/analyses/view.h"
#include "analyzer/model/pass.h"
#include "analyzer/read/labels.h"
#include "analyzer/report/steps.h"
#include "analyzer/report/summary.h"
#include "analyzer/report/timeline.h"

enum { COLOURED_LABELS = 300 };

static void add_label(void *labels, uint32_t type, int64_t value, const char *label)
{
	if (value && ((GPtrArray *)labels)->len < COLOURED_LABELS)
		g_ptr_array_add(labels, (char *)(type_role(type) == ROLE_CONSTRUCT ? type_row(type)->label : label));
}

static void write_view(const struct page_view *view, struct json *json)
{
	json->space = "\n";
	json_begin(json, NULL, '{');
	json_text(json, "name", view->name);
	json_text(json, "title", view->title);
	json_begin(json, "labels", '[');
	for (guint i = 0; i < MIN(view->labels->len, COLOURED_LABELS); i++)
		json_text(json, NULL, view->labels->pdata[i]);
	json_end(json, ']');
	json_end(json, '}');
}

/* A view has the labels of the .pcf, so that all pages of one run give them the same colours. */
static void write_own_view(const struct trace *trace, const GArray *types, const char *name, struct json *json)
{
	struct view_options view;
	view_parse(name, &view);
	g_autoptr(GPtrArray) labels = g_ptr_array_new();
	for (guint i = 0; i < types->len; i++)
		if (view_follows(&view, g_array_index(types, uint32_t, i), true) == FOLLOW_FRAMES)
			labels_each_value(trace->labels, g_array_index(types, uint32_t, i), add_label, labels);

	write_view(&(struct page_view){name, view.type ? labels_type(trace->labels, view.type) : NULL, labels}, json);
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

/* Ends the object with what is known of the trace. */
static void write_end(const struct trace *trace, const GPtrArray *views, const GArray *more_views, struct json *json)
{
	g_autofree char *name = g_path_get_basename(trace->path), *word = shell_word(trace->path);
	struct time_window span = trace_span(trace);
	json_text(json, "name", name);
	json_text(json, "shellWord", word);
	json_text(json, "date", trace->date);
	json_count(json, "from", span.from);
	json_count(json, "to", span.to);
	json_bool(json, "cutsStart", span.from || trace->excerpt);
	json_bool(json, "cutsEnd", span.to < trace->duration || trace->excerpt);
	write_rows(trace, json);

	g_autoptr(GArray) types = labels_types(trace->labels);
	json_begin(json, "views", '[');
	for (guint i = 0; more_views && i < more_views->len; i++)
		write_view(&g_array_index(more_views, struct page_view, i), json);
	for (guint i = 0; i < views->len; i++)
		write_own_view(trace, types, views->pdata[i], json);
	json_end(json, ']');
	json_end(json, '}');
}

bool run_data_write(struct trace *trace, struct json *json)
{
	struct summary *summary = summary_new(trace);
	struct timeline *timeline = NULL;
	struct loop_search search = {0};
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model)) {
		summary_attach(summary, model);
		timeline = timeline_attach(model);
		search = loops_attach(model);
	}
	g_autoptr(GPtrArray) views = g_ptr_array_new();
	json_begin(json, NULL, '{');
	summary_write(summary, json_value(json, "summary"));
	summary_free(summary);
	bool exact = timeline_write(timeline, views, json_value(json, "timeline"));
	struct loops loops = loops_find(search);
	steps_write(&loops, json);
	write_end(trace, views, NULL, json);
	return exact;
}

void run_data_write_served(const struct trace *trace, const GArray *more_views, struct json *json)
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

	json_begin(json, NULL, '{');
	write_end(trace, views, more_views, json);
}
