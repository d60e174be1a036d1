#include "analyzer/write/efficiency.h"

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
	return efficiency;
}

void efficiency_clear(struct efficiency *efficiency)
{
	g_free(efficiency->metrics.trace);
	table_clear(&efficiency->findings);
	g_ptr_array_unref(efficiency->caveats);
}

void efficiency_write_json(const struct efficiency *efficiency, const struct table *figures, size_t row, FILE *file)
{
	struct json json = {file, .is_spaced = true};
	json_begin(&json, NULL, '{');
	table_write_members(figures, row, json_value(&json, NULL));
	json.space = "\n";
	paragraph_write_json(json_value(&json, "warnings"), efficiency->caveats);
	json.space = "\n";
	table_write(&efficiency->findings, FORMAT_JSON, json_value(&json, "findings"));
	json_end(&json, '}');
}

void efficiency_write_text(const struct efficiency *efficiency, FILE *file)
{
	fputs(efficiency->caveats->len ? "\nRead with care\n" : "", file);
	for (guint i = 0; i < efficiency->caveats->len; i++)
		paragraph_write(file, "  - ", efficiency->caveats->pdata[i]);

	const struct table *findings = &efficiency->findings;
	fputs(findings->count ? "\nLargest losses\n" : "\nNo loss stands out.\n", file);
	for (size_t row = 0; row < findings->count / findings->width; row++) {
		g_autofree char *number = g_strdup_printf("  %zu. ", row + 1);
		g_autofree char *text = g_strdup_printf("%s. %s", table_get_text(findings, row, "title"),
		                                        table_get_text(findings, row, "text"));
		paragraph_write(file, number, text);
	}
}
