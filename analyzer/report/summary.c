#include "analyzer/report/summary.h"

#include "analyzer/analyses/histogram.h"
#include "analyzer/analyses/matrix.h"
#include "analyzer/analyses/trace_profile.h"
#include "analyzer/model/pass.h"
#include "analyzer/report/places.h"

enum { PROFILE_LINES = 100, MATRIX_SIZE = 96 };

struct summary {
	const struct trace *trace;
	const struct profile *profile;
	const struct histogram *histogram;
	struct matrix *matrix;
	struct places *places;
};

const struct summary *summary_attach(struct model *model)
{
	uint32_t group = (model->trace->task_count + MATRIX_SIZE - 1) / MATRIX_SIZE;
	struct summary *summary = model_alloc(model, sizeof *summary);
	*summary = (struct summary){model->trace, trace_profile_attach(model), histogram_attach(model, 0, false),
	                            matrix_attach(model, group), places_attach(model, group)};
	return summary;
}

static void write_table(FILE *file, struct table table)
{
	table_write(&table, FORMAT_JSON, file);
	table_clear(&table);
}

void summary_write(const struct summary *summary, FILE *file)
{
	struct json json = {.file = file};
	json_begin(&json, NULL, '{');
	json_count(&json, "from", trace_span(summary->trace).from);
	json_count(&json, "to", trace_span(summary->trace).to);
	if (!profile_write(summary->profile, FORMAT_JSON, PROFILE_LINES, json_value(&json, "profile")))
		g_error("out of memory");
	write_table(json_value(&json, "histogram"), histogram_total(summary->histogram));
	write_table(json_value(&json, "matrix"), matrix_pairs(summary->matrix));
	json_count(&json, "matrixGroup", summary->matrix->group);
	places_write(summary->places, &json);
	json_end(&json, '}');
}

void summary_analyse(struct trace *trace, FILE *file)
{
	const struct summary *summary = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model))
		summary = summary_attach(model);
	summary_write(summary, file);
}
