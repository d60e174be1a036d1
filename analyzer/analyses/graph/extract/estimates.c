#include "analyzer/analyses/graph/extract/estimates.h"

#include "analyzer/read/labels.h"
#include "events/label.h"

enum { SAMPLE_LINE_OFFSET = TYPE_SAMPLE_LINE - TYPE_SAMPLE, MAX_CALLERS = 1 << 18 };

void estimates_start(struct estimates *estimates, struct builder *builder)
{
	*estimates = (struct estimates){builder, untraced_reader_new(builder->model),
	                                MAP_WITH(&builder->model->pool, struct place_child, MAX_CALLERS)};
}

static void vote_for_line(struct graph_code *code, int64_t line)
{
	if (!code->line_lead) {
		code->line = line;
		code->line_type = TYPE_SAMPLE_LINE;
	}
	code->line_lead = code->line == line ? code->line_lead + 1 : code->line_lead - 1;
}

static bool is_function(const struct frame_link *link)
{
	return link->type < TYPE_SAMPLE_LINE && link->value;
}

static bool is_in_openmp(const struct builder *builder, const struct frame_link *link)
{
	static const char *const starts[] = {"GOMP_",
	                                     "gomp_",
	                                     "__kmp",
	                                     ".omp_",
	                                     SYMBOL_UNRESOLVED " (libgomp",
	                                     SYMBOL_UNRESOLVED " (libomp",
	                                     SYMBOL_UNRESOLVED " (libiomp"};
	const char *label = is_function(link) ? labels_value(builder->trace->labels, link->type, link->value) : NULL;
	for (size_t i = 0; label && i < G_N_ELEMENTS(starts); i++)
		if (g_str_has_prefix(label, starts[i]))
			return true;
	return false;
}

/* The place of the row's links from `inner` to before `outer`, within `place`. */
static uint32_t add_stack(struct builder *builder, const struct built_row *row, uint32_t place, size_t inner,
                          size_t outer)
{
	struct graph *graph = builder->graph;
	while (outer > inner) {
		const struct frame_link *link = &row->links.items[--outer];
		/* Callers may not use up the places that regions need. */
		if (!is_function(link) || (link->type != TYPE_SAMPLE && graph->places.count >= MAX_PLACES / 2))
			continue;
		uint32_t line_type = link->type + SAMPLE_LINE_OFFSET;
		struct graph_code code = {.kind = CODE_SAMPLED,
		                          TYPE_SAMPLE,
		                          line_type,
		                          link->value,
		                          .line = builder_link(row, line_type)};
		place = places_child(&builder->places, place, code);
		if (link->type == TYPE_SAMPLE && graph->places.items[place].kind == CODE_SAMPLED)
			vote_for_line(map_at(&graph->codes, graph->places.items[place].code), code.line);
	}
	return place;
}

/* Returns the place of the team's callers. Lowers `outer` to the links that are inside the OpenMP library's. */
static uint32_t add_callers(struct estimates *estimates, const struct built_row *row, size_t *outer)
{
	struct builder *builder = estimates->builder;
	size_t count = *outer, beyond = 0;
	for (size_t i = count; i--;)
		if (is_in_openmp(builder, &row->links.items[i])) {
			*outer = i;
			beyond = MAX(beyond, i + 1);
		}
	uint32_t region = row->place;
	while (region && builder->graph->places.items[region].kind != CODE_PARALLEL)
		region = builder->graph->places.items[region].parent;
	struct place_child *callers = beyond ? map_get(&estimates->callers, row->task, region) : NULL;
	if (callers && !builder->trace->rows[row->index].thread)
		callers->place = add_stack(builder, row, region, beyond, count);
	return callers && !row->waits ? places_copy_sampled(&builder->places, row->place, callers->place) : row->place;
}

void estimates_take_sample(struct estimates *estimates, struct built_row *row)
{
	struct builder *builder = estimates->builder;
	struct graph_place around = builder->graph->places.items[row->place];
	const struct state_track *state = &row->model->state;
	if (!samples_apply(around.kind) && !row->waits)
		return;
	size_t outer = row->links.count;
	uint32_t place = around.in_team ? add_callers(estimates, row, &outer) : row->place;
	if (!row->waits && state->state == STATE_RUNNING && state->end >= row->now)
		builder_add_sample(
			builder, row,
			(struct place_sample){row->place, add_stack(builder, row, place, 0, outer), 1, false});
}

void estimates_take_untraced(struct estimates *estimates, struct built_row *row, const struct trace_record *event)
{
	const struct untraced_report *report = untraced_take(estimates->untraced, row->model, event);
	uint32_t place = row->place;
	if (!report || row->waits || !report->own_ns)
		return;
	for (const struct untraced_function *function = report->functions; function < report->functions + report->count;
	     function++)
		place = places_child(&estimates->builder->places, place,
		                     (struct graph_code){.kind = CODE_FUNCTION,
		                                         function->type,
		                                         type_row(function->type)->line_type,
		                                         function->value,
		                                         .line = function->line});
	builder_add_sample(estimates->builder, row, (struct place_sample){row->place, place, report->own_ns, true});
}
