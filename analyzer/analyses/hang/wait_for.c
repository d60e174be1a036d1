#include "analyzer/analyses/hang/wait_for.h"

#define EACH_EDGE(edge, graph, node, way)                                                                         \
	for (const struct wait_for_edge *edge = edge_at(graph, (graph)->nodes.items[node].first_edge[way]); edge; \
	     edge = edge_at(graph, edge->next[way]))

static const struct wait_for_edge *edge_at(const struct wait_for *graph, uint32_t link)
{
	return link ? &graph->edges.items[link - 1] : NULL;
}

uint32_t wait_for_add(struct wait_for *graph, enum wait_for_rule rule)
{
	ARRAY_RESERVE(&trace_allocator, graph->nodes, graph->nodes.count + 1);
	graph->nodes.items[graph->nodes.count++] = (struct wait_for_node){rule, .missing = rule == FOR_ANY};
	return (uint32_t)graph->nodes.count - 1;
}

void wait_for_link(struct wait_for *graph, uint32_t waiter, uint32_t target)
{
	struct wait_for_node *from = &graph->nodes.items[waiter], *to = &graph->nodes.items[target];
	ARRAY_RESERVE(&trace_allocator, graph->edges, graph->edges.count + 1);
	graph->edges.items[graph->edges.count++] =
		(struct wait_for_edge){{target, waiter}, {from->first_edge[TO_TARGET], to->first_edge[TO_WAITER]}};
	from->first_edge[TO_TARGET] = to->first_edge[TO_WAITER] = (uint32_t)graph->edges.count;
	from->missing += from->rule == FOR_ALL;
}

static void release(struct wait_for *graph)
{
	g_autoptr(GArray) released = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	for (uint32_t node = 0; node < graph->nodes.count; node++)
		if (!graph->nodes.items[node].missing)
			g_array_append_val(released, node);
	for (guint i = 0; i < released->len; i++) {
		EACH_EDGE (edge, graph, g_array_index(released, uint32_t, i), TO_WAITER) {
			struct wait_for_node *waiter = &graph->nodes.items[edge->end[TO_WAITER]];
			if (waiter->missing && !--waiter->missing)
				g_array_append_val(released, edge->end[TO_WAITER]);
		}
	}
}

/* Marks the unmarked nodes that `start` reaches, and appends each to `order` after those that it leads to. */
static void search(struct wait_for *graph, uint32_t start, unsigned way, bool stuck_only, GArray *order)
{
	struct search_step {
		uint32_t node, edge;
	};
	ARRAY(struct search_step) stack = {0};
	for (uint32_t next = start;;) {
		struct wait_for_node *node = &graph->nodes.items[next];
		if (node->mark != graph->marks && (node->missing || !stuck_only)) {
			node->mark = graph->marks;
			ARRAY_RESERVE(&trace_allocator, stack, stack.count + 1);
			stack.items[stack.count++] = (struct search_step){next, node->first_edge[way]};
		}
		for (; stack.count && !stack.items[stack.count - 1].edge; stack.count--)
			g_array_append_val(order, stack.items[stack.count - 1].node);
		if (!stack.count)
			break;
		const struct wait_for_edge *edge = edge_at(graph, stack.items[stack.count - 1].edge);
		stack.items[stack.count - 1].edge = edge->next[way];
		next = edge->end[way];
	}
	g_free(stack.items);
}

/* The cycles are the strongly connected components, by Kosaraju's algorithm. */
void wait_for_solve(struct wait_for *graph)
{
	release(graph);
	g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	graph->marks++;
	for (uint32_t node = 0; node < graph->nodes.count; node++)
		search(graph, node, TO_TARGET, true, order);
	graph->marks++;
	for (guint i = order->len; i > 0; i--) {
		search(graph, g_array_index(order, uint32_t, i - 1), TO_WAITER, true, g_array_set_size(members, 0));
		for (guint member = 0; members->len > 1 && member < members->len; member++)
			graph->nodes.items[g_array_index(members, uint32_t, member)].cycle = i;
	}
}

bool *wait_for_open_cycles(const struct wait_for *graph)
{
	bool *is_open = g_new0(bool, graph->nodes.count + 1);
	ARRAY_EACH (edge, graph->edges) {
		const struct wait_for_node *waiter = &graph->nodes.items[edge->end[TO_WAITER]],
					   *target = &graph->nodes.items[edge->end[TO_TARGET]];
		is_open[waiter->cycle] |= target->missing && target->cycle != waiter->cycle;
	}
	return is_open;
}

void wait_for_mark_waiters(struct wait_for *graph, const GArray *nodes)
{
	g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	graph->marks++;
	for (guint i = 0; i < nodes->len; i++)
		search(graph, g_array_index(nodes, uint32_t, i), TO_WAITER, false, order);
}

void wait_for_clear(struct wait_for *graph)
{
	g_free(graph->nodes.items);
	g_free(graph->edges.items);
}
