/* findings.c: the largest losses of a run, in words. */
#include "analyzer/analyses/efficiency/finding_list.h"

/* A finding is left out if the first costs more than this many times as much. */
enum { LEAST_PART_OF_FIRST = 25 };

static bool has_waits(const struct time_use *use)
{
	bool is_parallel = use->waits->sites.count;
	for (uint32_t task = 0; task < use->trace->task_count; task++)
		is_parallel |= use->tasks[task].has_openmp;
	return is_parallel && !use->has_bursts;
}

struct table findings_table(const struct time_use *use, const struct metrics *metrics)
{
	static const struct column columns[] = {
		{"kind", NULL, UNIT_NONE},  {"cost_ns", NULL, UNIT_TIME}, {"share", NULL, UNIT_FRACTION},
		{"rank", NULL, UNIT_NONE},  {"region", NULL, UNIT_NONE},  {"location", NULL, UNIT_NONE},
		{"title", NULL, UNIT_NONE}, {"text", NULL, UNIT_NONE},
	};
	struct phrases phrases = {use, g_string_chunk_new(1024)};
	struct finding_list list = {use, use->trace, metrics, &phrases, .count = 0};
	bool shows_waits = has_waits(use);
	mpi_findings_add(&list, shows_waits);
	thread_findings_add(&list, shows_waits);

	struct table table = TABLE_OF(columns);
	for (struct finding *finding = list.best; finding < list.best + list.count; finding++) {
		if (finding->cost < list.best->cost / LEAST_PART_OF_FIRST)
			break;
		double share = finding->cost / metrics->runtime / metrics->workers;
		g_string_append_printf(finding->text, " Cost: %.1f%% of all the threads' time, worth %s of the run.",
		                       100 * share, phrase_time(list.phrases, share * metrics->runtime));
		table_text(&table, finding->kind);
		table_real(&table, finding->cost);
		table_real(&table, share);
		if (finding->row == NO_ROW)
			table_text(&table, NULL);
		else
			table_count(&table, use->trace->rows[finding->row].task);
		table_text(&table, finding->code ? phrase_code_name(list.phrases, finding->code) : NULL);
		table_text(&table, *finding->location.text ? finding->location.text : NULL);
		table_text(&table, finding->title);
		table_text(&table, finding->text->str);
	}
	for (size_t i = 0; i < list.count; i++)
		g_string_free(list.best[i].text, TRUE);
	g_string_chunk_free(phrases.texts);
	return table;
}
