#include "analyzer/analyses/findings/place_groups.h"

#define FAIR_SHARE 0.25

static double weight_of(const struct place_pool *pool, uint32_t place)
{
	return pool->places[place] ? pool->weights[place] : 0;
}

static void keep_heaviest(struct group_part parts[GROUP_PARTS], struct group_part part)
{
	for (struct group_part *kept = parts; kept < parts + GROUP_PARTS; kept++) {
		struct group_part lighter = part.weight > kept->weight ? *kept : part;
		*kept = part.weight > kept->weight ? part : *kept;
		part = lighter;
	}
}

/* Takes the members. */
static struct place_group make_group(const struct place_pool *pool, bool *members, uint32_t top)
{
	const struct graph *graph = pool->graph;
	struct place_group group = {members, .top = top};
	struct group_part *codes = g_new0(struct group_part, graph->codes.count);
	for (uint32_t place = 0; place < graph->places.count; place++) {
		if (!(members[place] &= pool->places[place]))
			continue;
		struct group_part *code = &codes[graph->places.items[place].code];
		if (code->weight <= 0 || pool->weights[place] > pool->weights[code->place])
			code->place = place;
		code->weight += pool->weights[place];
		group.weight += pool->weights[place];
	}
	for (uint32_t code = 0; code < graph->codes.count; code++)
		keep_heaviest(group.parts, codes[code]);
	g_free(codes);
	if (group.parts->weight >= NEARLY_ALL * group.weight)
		group.top = group.parts->place;
	return group;
}

static bool is_before_message(const struct graph *graph, uint32_t place)
{
	const struct graph_code *code = graph_code(graph, graph->places.items[place].code);
	return code->kind == CODE_BEFORE && (code->type == TYPE_MPI_POINT_TO_POINT || !code->type);
}

/* Ranks may enter one region on different lines, as in the two branches of an `if`. Or some send where the others receive or
 * poll, which gives the same code two names. */
static bool are_same_work(const struct place_pool *pool, uint32_t one, uint32_t other)
{
	const struct graph *graph = pool->graph;
	const struct graph_place *a = &graph->places.items[one], *b = &graph->places.items[other];
	if (pool->sums && is_before_message(graph, one) && is_before_message(graph, other))
		return !(pool->sums[one].tasks & pool->sums[other].tasks);
	return a->parent == b->parent && a->kind == CODE_FUNCTION && b->kind == CODE_FUNCTION &&
	       graph_code(graph, a->code)->value == graph_code(graph, b->code)->value;
}

/* The weight of each place with all that is inside it. The caller frees it. */
static double *weigh_subtrees(const struct place_pool *pool)
{
	g_assert(pool->graph->places.count);
	double *inclusive = g_new0(double, pool->graph->places.count);
	for (uint32_t place = (uint32_t)pool->graph->places.count - 1; place; place--)
		inclusive[pool->graph->places.items[place].parent] += inclusive[place] += weight_of(pool, place);
	inclusive[0] += weight_of(pool, 0);
	return inclusive;
}

/* The innermost place that holds nearly all the weight. */
static uint32_t common_top(const struct place_pool *pool)
{
	double *inclusive = weigh_subtrees(pool);
	uint32_t top = (uint32_t)pool->graph->places.count - 1;
	while (top && inclusive[top] <= NEARLY_ALL * inclusive[0])
		top--;
	g_free(inclusive);
	return top;
}

struct place_group place_groups_heaviest(const struct place_pool *pool)
{
	const struct graph_place *places = pool->graph->places.items;
	size_t count = pool->graph->places.count;
	double *inclusive = weigh_subtrees(pool);
	uint32_t *heaviest_child = g_new0(uint32_t, count);
	for (uint32_t place = (uint32_t)count - 1; place; place--) {
		uint32_t *child = &heaviest_child[places[place].parent];
		*child = !*child || inclusive[place] >= inclusive[*child] ? place : *child;
	}
	double fair = FAIR_SHARE * inclusive[0];

	uint32_t top = 0;
	for (uint32_t child; (child = heaviest_child[top]); top = child) {
		bool stands_out = !pool->is_unit[top] && inclusive[child] >= MAX(fair, weight_of(pool, top));
		if (!stands_out && inclusive[child] < NEARLY_ALL * inclusive[top])
			break;
	}
	bool *members = g_new0(bool, count), is_alone = !pool->is_unit[top] && weight_of(pool, top) >= fair;
	for (uint32_t place = 0; place < count; place++)
		members[place] =
			place == top || are_same_work(pool, place, top) || (!is_alone && members[places[place].parent]);
	g_free(inclusive);
	g_free(heaviest_child);
	return make_group(pool, members, top);
}

struct place_group place_groups_all(const struct place_pool *pool)
{
	return make_group(pool, g_memdup2(pool->places, pool->graph->places.count * sizeof *pool->places),
	                  common_top(pool));
}

void place_groups_weigh(const struct graph *graph, struct place_group *group, double *weights)
{
	struct place_pool pool = {graph, group->places, weights, .is_unit = NULL};
	*group = make_group(&pool, group->places, common_top(&pool));
}

void place_groups_remove(struct place_pool *pool, const struct place_group *group)
{
	for (uint32_t place = 0; place < pool->graph->places.count; place++)
		pool->places[place] &= !group->places[place];
}
