#include "analyzer/analyses/graph/extract/estimates.h"

enum { SAMPLE_LINE_OFFSET = TYPE_SAMPLE_LINE - TYPE_SAMPLE };

static void vote_for_line(struct graph_code *code, int64_t line)
{
	if (!code->line_lead) {
		code->line = line;
		code->line_type = TYPE_SAMPLE_LINE;
	}
	code->line_lead = code->line == line ? code->line_lead + 1 : code->line_lead - 1;
}

void estimates_take_sample(struct builder *builder, struct built_row *row)
{
	struct graph *graph = builder->graph;
	uint32_t place = row->place;
	const struct state_track *state = &row->model->state;
	if (row->waits || state->state != STATE_RUNNING || state->end < row->now ||
	    !samples_apply(graph->places.items[place].kind))
		return;
	for (size_t i = row->links.count; i--;) {
		const struct frame_link *link = &row->links.items[i];
		/* Callers may not use up the places that regions need. */
		if (link->type >= TYPE_SAMPLE_LINE || !link->value ||
		    (link->type != TYPE_SAMPLE && graph->places.count >= MAX_PLACES / 2))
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
	builder_add_sample(builder, row, (struct place_sample){row->place, place, 1, false});
}

void estimates_take_untraced(struct builder *builder, struct built_row *row, const struct untraced_report *report)
{
	uint32_t place = row->place;
	if (row->waits || !report->own_ns)
		return;
	for (const struct untraced_function *function = report->functions; function < report->functions + report->count;
	     function++)
		place = places_child(&builder->places, place,
		                     (struct graph_code){.kind = CODE_FUNCTION,
		                                         function->type,
		                                         type_row(function->type)->line_type,
		                                         function->value,
		                                         .line = function->line});
	builder_add_sample(builder, row, (struct place_sample){row->place, place, report->own_ns, true});
}
