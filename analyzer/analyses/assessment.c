#include "analyzer/analyses/assessment.h"

#include "analyzer/analyses/caveats.h"
#include "analyzer/analyses/findings.h"
#include "analyzer/analyses/prose.h"

struct assessment assessment_make(struct usage *usage)
{
	usage_end(usage);
	struct assessment assessment = {.metrics = metrics_compute(usage)};
	assessment.findings = findings_table(usage, &assessment.metrics);
	assessment.caveats = caveats_list(usage, &assessment.metrics);
	usage_free(usage);
	return assessment;
}

void assessment_clear(struct assessment *assessment)
{
	g_free(assessment->metrics.trace);
	table_clear(&assessment->findings);
	g_ptr_array_unref(assessment->caveats);
}

void assessment_write_json(const struct assessment *assessment, const struct table *figures, size_t row, FILE *file)
{
	fputc('{', file);
	table_write_members(figures, row, file);
	fputs(",\n\"warnings\": ", file);
	prose_write_json(file, assessment->caveats);
	fputs(",\n\"findings\": ", file);
	table_write(&assessment->findings, FORMAT_JSON, file);
	fputc('}', file);
}

void assessment_write_text(const struct assessment *assessment, FILE *file)
{
	fputs(assessment->caveats->len ? "\nRead with care\n" : "", file);
	for (guint i = 0; i < assessment->caveats->len; i++)
		prose_write(file, "  - ", assessment->caveats->pdata[i]);

	const struct table *findings = &assessment->findings;
	fputs(findings->count ? "\nLargest losses\n" : "\nNo loss stands out.\n", file);
	for (size_t row = 0; row < findings->count / findings->width; row++) {
		g_autofree char *number = g_strdup_printf("  %zu. ", row + 1);
		g_autofree char *text = g_strdup_printf("%s. %s", table_get_text(findings, row, "title"),
		                                        table_get_text(findings, row, "text"));
		prose_write(file, number, text);
	}
}
