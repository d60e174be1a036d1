#include "analyzer/write/efficiency.h"

#include <malloc.h>
#include <math.h>

#include "analyzer/analyses/efficiency/caveats.h"
#include "analyzer/analyses/efficiency/scaling.h"
#include "analyzer/analyses/findings/findings.h"
#include "analyzer/analyses/graph/extract/attach.h"
#include "analyzer/analyses/hang/diagnosis.h"
#include "analyzer/analyses/wording.h"
#include "analyzer/model/pass.h"
#include "analyzer/model/start_up.h"
#include "analyzer/write/paragraph.h"
#include "base/json.h"

struct efficiency_pass {
	struct model *model;
	const struct time_use *use;
	struct graph *graph;
};

static void read_window(struct trace *trace, struct named_region *region, struct efficiency_pass *pass)
{
	g_clear_pointer(&pass->model, model_free);
	while (pass_needs_visitors(trace, &pass->model)) {
		pass->use = time_use_attach(pass->model, region);
		pass->graph = graph_attach(pass->model);
	}
}

/* Where recording was off or stopped, the graph is that of the longest stretch in which every rank records. */
static bool read_recorded_stretch(struct trace *trace, struct efficiency_pass *pass)
{
	struct time_window recorded = pass->use->recorded, span = trace_span(trace);
	bool is_part = recorded.to > recorded.from && (recorded.from != span.from || recorded.to != span.to);
	if (!is_part || pass->use->has_bursts || trace->damage->len)
		return false;
	trace->window = recorded;
	read_window(trace, NULL, pass);
	return true;
}

/* With many rows, the model and the replays each take much memory. So the model goes first. */
static struct graph take_graph(struct efficiency_pass *pass)
{
	struct graph graph = *pass->graph;
	*pass->graph = (struct graph){0};
	model_free(pass->model);
	malloc_trim(0);
	return graph;
}

static void add_findings(struct efficiency *efficiency, const struct graph *graph,
                         const struct efficiency_options *options, bool is_part)
{
	struct metrics *metrics = &efficiency->metrics;
	const struct named_region *region = options->region;
	struct findings findings =
		findings_find(graph, metrics, region ? region_name(region) : NULL, is_part ? NULL : options->series);
	bool has_ideal = !region && !isnan(metrics->mpi.communication);
	efficiency->findings = findings.table;
	if (graph->withheld)
		efficiency->withheld = intern_format(
			"The findings%s are withheld, because %s.",
			has_ideal ? " and the serialisation and transfer efficiencies" : "", graph->withheld);
	else if (is_part)
		CAVEATS_ADD(efficiency->caveats,
		            "The findings are of the longest stretch in which every rank records, from %s to %s.%s",
		            wording_time(graph->span.from), wording_time(graph->span.to),
		            has_ideal ? " Give it as --from and --to for the serialisation and transfer efficiencies."
		                      : "");
	else if (has_ideal && findings.ideal.withheld)
		CAVEATS_ADD(efficiency->caveats,
		            "The serialisation and transfer efficiencies are withheld, because %s.",
		            findings.ideal.withheld);
	else if (has_ideal && metrics->core_wait <= 0)
		metrics_add_ideal(metrics, findings.ideal.runtime, findings.ideal.most_outside);

	if (findings.doubtful && !findings.table.count)
		efficiency->withheld = "The findings are withheld, because waiting for a core could explain them.";
}

struct efficiency efficiency_analyse(struct trace *trace, struct efficiency_options options)
{
	struct time_window window = trace->window;
	struct efficiency efficiency = {.caveats = g_ptr_array_new_with_free_func(g_free)};
	struct efficiency_pass pass = {0};
	if (!options.whole && !options.region)
		start_up_skip(trace);
	read_window(trace, options.region, &pass);
	bool ends_at_stop = !options.whole && pass.use->first_stop > trace->window.from;
	caveats_add_stops(efficiency.caveats, pass.use, ends_at_stop);
	if (ends_at_stop) {
		trace->window.to = pass.use->first_stop;
		read_window(trace, options.region, &pass);
	}
	efficiency.metrics = metrics_compute(pass.use);
	caveats_add(efficiency.caveats, pass.use, &efficiency.metrics);

	bool is_part = read_recorded_stretch(trace, &pass);
	struct graph graph = take_graph(&pass);
	add_findings(&efficiency, &graph, &options, is_part);
	if (options.use_graph)
		options.use_graph(options.context, &graph);
	graph_clear(&graph);
	trace->window = window;
	efficiency.hang = diagnosis_summarize(trace);
	return efficiency;
}

/* The rows that may work, as far as the header tells. */
static uint32_t count_threads(const struct trace *trace)
{
	uint32_t count = 0;
	for (uint32_t row = 0; row < trace->row_count; row++)
		count += !trace->rows[row].device;
	return count;
}

void efficiency_analyse_series(struct trace *const *traces, struct named_region *const *regions, size_t count,
                               bool whole, enum scaling scaling, struct efficiency *results)
{
	size_t base = 0;
	for (size_t i = 0; i < count; i++)
		base = count_threads(traces[i]) < count_threads(traces[base]) ? i : base;
	struct series series = {.scaling = scaling};
	for (size_t done = 0; done < count; done++) {
		size_t i = (base + done) % count;
		results[i] = efficiency_analyse(traces[i],
		                                (struct efficiency_options){whole, regions ? regions[i] : NULL,
		                                                            .series = count > 1 ? &series : NULL});
		results[i].scaling_loss = scaling_describe(&results[i].metrics, &results[base].metrics, scaling);
	}
	growth_clear(&series);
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
	json_text(&json, "scaling_loss", efficiency->scaling_loss);
	json_text(&json, "findings_withheld", efficiency->withheld);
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

	if (efficiency->scaling_loss) {
		fputc('\n', file);
		paragraph_write(file, "", efficiency->scaling_loss);
	}
	const struct table *findings = &efficiency->findings;
	fputc('\n', file);
	paragraph_write(file, "",
	                efficiency->withheld ? efficiency->withheld
	                : findings->count    ? "What would gain most"
	                                     : "No loss stands out.");
	for (size_t row = 0; row < findings->count / findings->width; row++) {
		g_autofree char *number = g_strdup_printf("  %zu. ", row + 1);
		g_autofree char *text = g_strdup_printf("%s. %s", table_get_text(findings, row, "title"),
		                                        table_get_text(findings, row, "text"));
		paragraph_write(file, number, text);
	}
}
