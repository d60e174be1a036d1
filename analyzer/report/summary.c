#include "analyzer/report/summary.h"

#include "analyzer/analyses/histogram.h"
#include "analyzer/analyses/io_calls.h"
#include "analyzer/analyses/io_files.h"
#include "analyzer/analyses/matrix.h"
#include "analyzer/analyses/trace_profile.h"
#include "analyzer/model/pass.h"
#include "analyzer/read/labels.h"
#include "analyzer/report/places.h"

/* A profile takes several kilobytes for each row, so a pass makes that of at most about PROFILED_ROWS. */
enum { PROFILE_LINES = 100, MATRIX_SIZE = 96, PROFILED_ROWS = 8192 };

struct summary {
	const struct trace *trace;
	struct profile *profile;
	bool has_profile;
	struct io_files *files; /* NULL if the trace has no I/O */
	const struct histogram *histogram;
	struct matrix *matrix;
	struct places *places;
};

static void attach_profile(struct summary *summary, struct model *model)
{
	trace_profile_attach_with(model, (struct trace_profile_options){.sum = summary->profile});
}

static void profile_in_parts(struct summary *summary, struct trace *trace)
{
	for (uint32_t task = 0; task < trace->task_count;) {
		struct row_range rows = {.first = trace->tasks[task].first_row};
		while (task < trace->task_count && rows.count < PROFILED_ROWS)
			rows.count += trace->tasks[task++].rows;
		trace->filter.rows = rows;
		g_autoptr(Model) model = NULL;
		while (pass_needs_visitors(trace, &model))
			attach_profile(summary, model);
	}
	trace->filter = EVERY_RECORD;
}

struct summary *summary_new(struct trace *trace)
{
	struct summary *summary = g_new(struct summary, 1);
	*summary =
		(struct summary){trace, profile_new(&trace_allocator), .has_profile = trace->row_count > PROFILED_ROWS};
	if (summary->has_profile)
		profile_in_parts(summary, trace);
	return summary;
}

void summary_free(struct summary *summary)
{
	profile_free(summary->profile);
	g_free(summary);
}

void summary_attach(struct summary *summary, struct model *model)
{
	const struct trace *trace = model->trace;
	uint32_t group = (trace->task_count + MATRIX_SIZE - 1) / MATRIX_SIZE;
	if (!summary->has_profile)
		attach_profile(summary, model);
	if (!trace->has_pcf || labels_type(trace->labels, TYPE_IO_CALL) || labels_type(trace->labels, TYPE_MPI_IO))
		summary->files = io_files_attach(model);
	summary->histogram = histogram_attach(model, 0, false);
	summary->matrix = matrix_attach(model, group);
	summary->places = places_attach(model, group);
}

static void write_table(FILE *file, struct table table)
{
	table_write(&table, FORMAT_JSON, file);
	table_clear(&table);
}

static void write_files(const struct summary *summary, struct json *json)
{
	struct table totals;
	io_files_tabulate(summary->files, PROFILE_LINES, NULL, &totals);
	write_table(json_value(json, "files"), totals);
	json_bool(json, "lacksFiles", summary->files->uses.count > IO_FILES_LIMIT);

	g_autoptr(GArray) calls = io_files_longest_calls(summary->files, PROFILE_LINES);
	json_begin(json, "fileCalls", '[');
	for (guint i = 0; i < calls->len; i++) {
		const struct io_call *call = &g_array_index(calls, struct io_call, i);
		json_begin(json, NULL, '{');
		json_count(json, "row", call->row);
		json_count(json, "from", call->entered);
		json_count(json, "to", call->entered + call->time);
		json_end(json, '}');
	}
	json_end(json, ']');
}

void summary_write(const struct summary *summary, FILE *file)
{
	struct json json = {.file = file};
	json_begin(&json, NULL, '{');
	json_count(&json, "from", trace_span(summary->trace).from);
	json_count(&json, "to", trace_span(summary->trace).to);
	if (!profile_write(summary->profile, FORMAT_JSON, PROFILE_LINES, json_value(&json, "profile")))
		g_error("out of memory");
	if (summary->files)
		write_files(summary, &json);
	write_table(json_value(&json, "histogram"), histogram_total(summary->histogram));
	write_table(json_value(&json, "matrix"), matrix_pairs(summary->matrix));
	json_count(&json, "matrixGroup", summary->matrix->group);
	places_write(summary->places, &json);
	json_end(&json, '}');
}

void summary_analyse(struct trace *trace, FILE *file)
{
	struct summary *summary = summary_new(trace);
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model))
		summary_attach(summary, model);
	summary_write(summary, file);
	summary_free(summary);
}
