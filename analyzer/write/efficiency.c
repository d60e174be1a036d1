#include "analyzer/write/efficiency.h"

#include "analyzer/analyses/hang/diagnosis.h"
#include "analyzer/model/pass.h"
#include "analyzer/model/start_up.h"
#include "analyzer/write/paragraph.h"
#include "base/json.h"

struct efficiency efficiency_analyse(struct trace *trace, struct efficiency_options options)
{
	struct time_window window = trace->window;
	if (!options.whole && !options.region)
		start_up_skip(trace);
	const struct time_use *use = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model))
		use = time_use_attach(model, options.region);

	struct efficiency efficiency = {.metrics = metrics_compute(use)};
	efficiency.findings = findings_table(use, &efficiency.metrics);
	efficiency.caveats = caveats_list(use, &efficiency.metrics);
	trace->window = window;
	efficiency.hang = diagnosis_summarize(trace);
	return efficiency;
}

void efficiency_clear(struct efficiency *efficiency)
{
	g_free(efficiency->metrics.trace);
	table_clear(&efficiency->findings);
	g_ptr_array_unref(efficiency->caveats);
	g_ptr_array_unref(efficiency->hang);
}

void efficiency_write_json(const struct efficiency *efficiency, const struct table *figures, size_t row, FILE *file)
{
	struct json json = {file, .is_spaced = true};
	json_begin(&json, NULL, '{');
	table_write_members(figures, row, json_value(&json, NULL));
	json.space = "\n";
	paragraph_write_json(json_value(&json, "hang"), efficiency->hang);
	json.space = "\n";
	paragraph_write_json(json_value(&json, "warnings"), efficiency->caveats);
	json.space = "\n";
	table_write(&efficiency->findings, FORMAT_JSON, json_value(&json, "findings"));
	json_end(&json, '}');
}

static void write_list(const char *heading, const GPtrArray *sentences, FILE *file)
{
	if (sentences->len)
		fprintf(file, "\n%s\n", heading);
	for (guint i = 0; i < sentences->len; i++)
		paragraph_write(file, "  - ", sentences->pdata[i]);
}

void efficiency_write_text(const struct efficiency *efficiency, FILE *file)
{
	write_list("Where the job stopped", efficiency->hang, file);
	write_list("Read with care", efficiency->caveats, file);

	const struct table *findings = &efficiency->findings;
	fputs(findings->count ? "\nLargest losses\n" : "\nNo loss stands out.\n", file);
	for (size_t row = 0; row < findings->count / findings->width; row++) {
		g_autofree char *number = g_strdup_printf("  %zu. ", row + 1);
		g_autofree char *text = g_strdup_printf("%s. %s", table_get_text(findings, row, "title"),
		                                        table_get_text(findings, row, "text"));
		paragraph_write(file, number, text);
	}
}
