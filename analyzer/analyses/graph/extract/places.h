/* places.h: numbers the graph's codes and places as the trace shows them. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_PLACES_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_PLACES_H

#include "analyzer/analyses/graph/graph.h"

/* Code beyond so many places counts as the code around it. MPI's calls have some more, since they are not work. */
enum { MAX_PLACES = 1 << 16 };

struct place_index {
	struct graph *graph;
	struct map children;
};

struct place_child {
	struct map_key key;
	uint32_t place;
};

struct place_index places_new(struct graph *graph, const struct allocator *pool);

uint32_t places_add(struct place_index *index, uint32_t parent, const struct graph_code *code, struct map_key key);

/* The place within `place` of the sampled functions that lead to `path`. */
uint32_t places_copy_sampled(struct place_index *index, uint32_t place, uint32_t path);

/* The place of a code within `parent`. Give the code's kind, type, value, line and line type. A recursive call has the
 * place of the outer one. */
static inline uint32_t places_child(struct place_index *index, uint32_t parent, struct graph_code code)
{
	uint64_t line = code.kind == CODE_SAMPLED ? 0 : (uint64_t)code.line;
	uint64_t kind = (uint64_t)code.kind << 1 | (code.line_type == TYPE_CALLER);
	struct map_key key = {(uint64_t)code.type << 32 | kind << 24 | parent, (uint64_t)code.value ^ line << 32};
	const struct place_child *child = map_find(&index->children, key.major, key.minor);
	return G_LIKELY(child) ? child->place : places_add(index, parent, &code, key);
}

static inline const struct graph_code *places_code(const struct place_index *index, uint32_t place)
{
	return graph_code(index->graph, index->graph->places.items[place].code);
}

#endif
