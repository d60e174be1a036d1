#include "analyzer/analyses/graph/extract/places.h"

enum { MAX_CHILDREN = 1 << 18 };

struct place_index places_new(struct graph *graph, const struct allocator *pool)
{
	graph->codes = MAP_WITH(&trace_allocator, struct graph_code, SIZE_MAX);
	map_add(&graph->codes, 0, 0);
	*GRAPH_ADD(&trace_allocator, graph->places) = (struct graph_place){0};
	return (struct place_index){graph, MAP_WITH(pool, struct place_child, MAX_CHILDREN)};
}

static uint32_t new_place(struct graph *graph, uint32_t parent, const struct graph_code *wanted, struct map_key key)
{
	struct graph_place around = graph->places.items[parent];
	struct graph_code *code = map_get(&graph->codes, key.major - parent, key.minor);
	if (!code->kind) {
		key = code->key;
		*code = *wanted;
		code->key = key;
		code->around = around.code;
	}
	uint32_t index = (uint32_t)(code - graph_code(graph, 0));
	bool in_team = around.in_team || code->kind == CODE_PARALLEL;
	code->in_team |= in_team;
	for (uint32_t outer = parent; outer; outer = graph->places.items[outer].parent)
		if (graph->places.items[outer].code == index && graph->places.items[outer].in_team == in_team)
			return outer;
	*GRAPH_ADD(&trace_allocator, graph->places) = (struct graph_place){parent, index, code->kind, in_team, 0};
	return (uint32_t)graph->places.count - 1;
}

uint32_t places_add(struct place_index *index, uint32_t parent, const struct graph_code *code, struct map_key key)
{
	struct graph *graph = index->graph;
	bool is_full = graph->places.count >= MAX_PLACES || index->children.count >= MAX_CHILDREN - MAX_PLACES;
	if (is_full && code_is_own_work(code->kind))
		return parent;
	if (is_full && (parent || code->line))
		return places_child(index, 0,
		                    (struct graph_code){.kind = code->kind, code->type, .value = code->value});
	struct place_child *child = map_add(&index->children, key.major, key.minor);
	return child ? child->place = new_place(graph, parent, code, key) : parent;
}

uint32_t places_copy_sampled(struct place_index *index, uint32_t place, uint32_t path)
{
	struct graph_place last = index->graph->places.items[path];
	if (last.kind != CODE_SAMPLED)
		return place;
	place = places_copy_sampled(index, place, last.parent);
	return places_child(index, place, *graph_code(index->graph, last.code));
}
