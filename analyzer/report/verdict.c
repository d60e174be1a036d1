#include "analyzer/report/verdict.h"

#include "analyzer/report/path_stays.h"
#include "analyzer/report/steps.h"
#include "analyzer/write/efficiency.h"

void verdict_write(struct trace *trace, struct sources *sources, bool has_steps, FILE *file)
{
	struct json json = {.file = file};
	struct path_stays path = {0};
	struct efficiency efficiency =
		efficiency_analyse(trace, (struct efficiency_options){.use_graph = path_stays_find, .context = &path});
	struct table figures = metrics_table(&efficiency.metrics, 1, SCALING_STRONG);
	json_begin(&json, NULL, '{');
	efficiency_write_json(&efficiency, &figures, 0, json_value(&json, "efficiency"));
	sources_write(sources, trace, &efficiency.findings, &json);
	path_stays_write(&path, &json);
	if (has_steps) {
		g_autoptr(Model) model = NULL;
		struct loops loops = loops_read(trace, &model);
		steps_write(&loops, &json);
	}
	json_end(&json, '}');
	table_clear(&figures);
	efficiency_clear(&efficiency);
}
