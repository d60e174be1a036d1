#include "analyzer/report/page.h"

#include <string.h>

#include "analyzer/read/trace_file.h"
#include "analyzer/report/verdict.h"
#include "analyzer/write/comparison.h"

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
        FILE_TEXT("data/page.js") FILE_TEXT("data/rows.js") FILE_TEXT("data/lanes.js") FILE_TEXT("data/track.js")
        FILE_TEXT("data/stack.js") FILE_TEXT("data/embedded.js") FILE_TEXT("data/served.js")
        FILE_TEXT("data/feed.js") FILE_TEXT("state.js")
        FILE_TEXT("timeline/painter.js") FILE_TEXT("timeline/plot.js") FILE_TEXT("timeline/wording.js")
        FILE_TEXT("timeline/legend.js") FILE_TEXT("timeline/steps.js") FILE_TEXT("timeline/panel.js")
        FILE_TEXT("timeline/gestures.js")
        FILE_TEXT("timeline/toolbar.js") FILE_TEXT("timeline/search.js") FILE_TEXT("timeline/save.js")
        FILE_TEXT("panels/verdict.js") FILE_TEXT("panels/samples.js") FILE_TEXT("panels/profile.js")
        FILE_TEXT("panels/histogram.js") FILE_TEXT("panels/matrix.js") FILE_TEXT("panels/scaling.js")
        FILE_TEXT("panels/comparison.js") FILE_TEXT("main.js")
        TEXT("</script></html>\\n") ".byte 0\n"
        ".popsection");
/* clang-format on */

/* Only a served page may connect, and only to its server. */
static const char head[] = "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
			   "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
			   "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; connect-src '%s'; "
			   "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
			   "<link rel='icon' href='data:,'>\n<title>Trace report</title>\n%s";

/* Writes all that comes before the data's first run. */
static struct json begin_page(FILE *file, bool is_served)
{
	struct json json = {.file = file};
	fprintf(file, head, is_served ? "self" : "none", page_start);
	json_begin(&json, NULL, '{');
	json_text(&json, "version", TRACECC_VERSION);
	json_begin(&json, "runs", '[');
	return json;
}

static void end_page(struct json *json)
{
	json_end(json, '}');
	fputs(page_end, json->file);
}

static void write_series(struct page_series series, struct json *json)
{
	struct metrics *metrics = g_new(struct metrics, series.count);
	for (size_t i = 0; i < series.count; i++)
		metrics[i] = series.runs[i].metrics;
	struct table figures = metrics_table(metrics, series.count, series.scaling);
	json_begin(json, "runs", '[');
	for (size_t i = 0; i < series.count; i++)
		efficiency_write_json(&series.runs[i], &figures, i, json_value(json, NULL));
	json_end(json, ']');
	json_count(json, "shown", series.shown);
	table_clear(&figures);
	g_free(metrics);
}

struct run_writing {
	struct trace *trace;
	struct json *json;
	bool is_exact;
};

static void *write_run(void *context)
{
	struct run_writing *run = context;
	run->is_exact = run_data_write(run->trace, run->json);
	return NULL;
}

/* Each of the two has a pass whose visitors keep a core busy, so they run side by side. But the two passes over a window
 * would each make an index. Returns whether the timeline is exact. */
static bool write_run_and_verdict(struct trace *trace, struct sources *sources, struct json *json)
{
	char *verdict = NULL;
	size_t size;
	FILE *memory = open_memstream(&verdict, &size);
	g_autoptr(Trace) twin = trace_file_twin(trace);
	struct run_writing run = {twin, .json = json};
	GThread *thread = trace_window_is_whole(trace) ? g_thread_try_new("run", write_run, &run, NULL) : NULL;
	if (memory)
		verdict_write(trace, sources, false, memory);
	if (!memory || fclose(memory) != 0)
		g_error("out of memory");
	if (thread)
		g_thread_join(thread);
	else
		run.is_exact = run_data_write(trace, json);

	json_end(json, ']');
	fwrite(verdict, 1, size, json_value(json, "verdict"));
	free(verdict);
	return run.is_exact;
}

bool page_write(struct trace *trace, struct sources *sources, struct page_series series, FILE *file)
{
	struct json json = begin_page(file, false);
	bool exact = write_run_and_verdict(trace, sources, &json);
	if (series.count) {
		json_begin(&json, "series", '{');
		write_series(series, &json);
		sources_write(sources, trace, &series.runs[series.shown].findings, &json);
		json_end(&json, '}');
	}
	end_page(&json);
	return exact;
}

void page_write_served(const struct trace *trace, const GArray *more_views, FILE *file)
{
	struct json json = begin_page(file, true);
	run_data_write_served(trace, more_views, &json);
	json_end(&json, ']');
	end_page(&json);
}

static int compare_runtimes(const void *a, const void *b)
{
	double first = (*(struct compared_run *const *)a)->runtime,
	       second = (*(struct compared_run *const *)b)->runtime;
	return (first > second) - (first < second);
}

/* Opens the trace whose runtime is the median of a side's traces. NULL if the side has only profiles. */
static struct trace *open_median(const GArray *runs)
{
	g_autoptr(GPtrArray) traced = g_ptr_array_new();
	for (guint i = 0; i < runs->len; i++)
		if (g_array_index(runs, struct compared_run, i).span.to)
			g_ptr_array_add(traced, &g_array_index(runs, struct compared_run, i));
	g_ptr_array_sort(traced, compare_runtimes);
	const struct compared_run *median = traced->len ? traced->pdata[traced->len / 2] : NULL;
	return median ? trace_file_open(median->path, median->span) : NULL;
}

void page_write_comparison(const struct comparison *comparison, FILE *file)
{
	g_autoptr(Trace) before = open_median(comparison->runs[BEFORE]);
	g_autoptr(Trace) after = open_median(comparison->runs[AFTER]);
	struct json json = begin_page(file, false);
	if (before && after) {
		run_data_write(before, &json);
		run_data_write(after, &json);
	}
	json_end(&json, ']');
	comparison_write(comparison, FORMAT_JSON, SIZE_MAX, json_value(&json, "comparison"));
	end_page(&json);
}
