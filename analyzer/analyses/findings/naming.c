#include "analyzer/analyses/findings/naming.h"

#include "analyzer/analyses/wording.h"
#include "events/label.h"
#include "tools-common/intern.h"

enum { MOST_CALLERS_NAMED = 2 };
#define SMALLEST_PART 0.1

const char *naming_label(const struct graph *graph, uint32_t place)
{
	g_autofree char *name = graph_code_name(graph, graph->places.items[place].code);
	return intern_text(name);
}

const char *naming_line(const struct graph *graph, uint32_t place)
{
	return intern_text(label_location(graph_code_line(graph, graph->places.items[place].code)).text);
}

bool naming_is_allocator(const struct graph *graph, uint32_t place)
{
	static const char *const prefixes[] = {"__GI_", "__libc_"};
	static const char *const names[] = {"malloc",   "calloc",        "realloc",        "free", "cfree",
	                                    "memalign", "aligned_alloc", "posix_memalign", NULL};
	if (graph->places.items[place].kind != CODE_SAMPLED)
		return graph->places.items[place].kind == CODE_MEMORY;
	const char *name = naming_label(graph, place);
	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		name += g_str_has_prefix(name, prefixes[i]) ? strlen(prefixes[i]) : 0;
	return g_strv_contains(names, name) || g_str_has_prefix(name, "operator new") ||
	       g_str_has_prefix(name, "operator delete");
}

uint32_t naming_own_place(const struct graph *graph, uint32_t place)
{
	const struct graph_place *places = graph->places.items;
	if (places[place].kind == CODE_MEMORY)
		return places[place].parent;
	for (uint32_t outer = place; places[outer].kind == CODE_SAMPLED; outer = places[outer].parent)
		if (places[outer].parent && naming_is_allocator(graph, outer))
			place = places[outer].parent;
	for (uint32_t outer = place; places[outer].kind == CODE_SAMPLED; outer = places[outer].parent)
		if (*naming_line(graph, outer))
			return outer;
	return place;
}

uint32_t naming_construct(const struct graph *graph, uint32_t place)
{
	const struct graph_place *places = graph->places.items;
	while (place && !place_may_be_loop(&places[place]) && places[place].kind != CODE_PARALLEL)
		place = places[place].parent;
	return place;
}

bool naming_is_in_task(const struct graph *graph, uint32_t place)
{
	uint32_t construct = naming_construct(graph, place);
	while (place != construct && graph->places.items[place].kind != CODE_TASK)
		place = graph->places.items[place].parent;
	return construct && place != construct;
}

const char *naming_code(const struct graph *graph, uint32_t place)
{
	const struct graph_code *code = graph_code(graph, graph->places.items[place].code);
	const char *name = code->kind == CODE_NONE ? "unnamed code" : naming_label(graph, place);
	bool has_own_name = code->kind == CODE_FUNCTION || code->kind == CODE_SAMPLED || code->kind == CODE_KERNEL;
	if (code->kind == CODE_LOOP && code->value != WORKSHARING_LOOP) {
		g_autofree char *directive = g_ascii_strdown(name, -1);
		name = intern_format("%s construct", directive);
	}
	bool is_noun = code->kind == CODE_LOOP || code->kind == CODE_LOCKED || g_str_has_prefix(name, "OpenMP ") ||
	               (code->kind == CODE_MPI && !code->type);
	return wording_place(has_own_name ? intern_format("'%s'", name)
	                     : is_noun    ? intern_format("the %s", name)
	                                  : name,
	                     naming_line(graph, place));
}

/* Whether a sample's caller tells nothing: it has no name, or is where the C library starts a thread. */
static bool is_mute_caller(const struct graph *graph, uint32_t place)
{
	static const char *const starts[] = {"start_thread", "clone", "__clone", "clone3", "__clone3", NULL};
	const char *name = naming_label(graph, place);
	return graph->places.items[place].kind == CODE_SAMPLED &&
	       (g_str_has_prefix(name, SYMBOL_UNRESOLVED) || g_strv_contains(starts, name));
}

/* A parallel region's name has its function's, and what lies around `main` is the C library's. */
const char *naming_place(const struct graph *graph, uint32_t place)
{
	const struct graph_place *places = graph->places.items;
	uint32_t own = naming_own_place(graph, place), construct = naming_construct(graph, own);
	const char *text = naming_code(graph, own), *last = naming_label(graph, own);
	for (uint32_t inner = own, outer, named = 0; (outer = places[inner].parent); inner = outer) {
		/* A thread's routine is a frame, and also the outermost caller of its samples. */
		bool repeats =
			places[inner].kind == CODE_SAMPLED && outer != construct && naming_label(graph, outer) == last;
		if (repeats || is_mute_caller(graph, outer))
			continue;
		last = naming_label(graph, outer);
		bool is_enough = named == MOST_CALLERS_NAMED || places[inner].kind == CODE_PARALLEL ||
		                 naming_label(graph, outer) == intern_format("main") ||
		                 naming_label(graph, inner) == intern_format("main");
		named = is_enough ? MOST_CALLERS_NAMED : named + 1;
		/* A team's samples have the callers of its region too, so the region may lie within those. */
		bool follows_callers = outer == construct && inner != own && places[inner].kind == CODE_SAMPLED;
		if (!is_enough || outer == construct)
			text = intern_format("%s%s %s", text, follows_callers ? ", in" : " within",
			                     naming_code(graph, outer));
	}
	return text;
}

const char *naming_group(const struct graph *graph, const struct place_group *group, const char *whole)
{
	return group->top || group->parts->weight >= NEARLY_ALL * group->weight ? naming_place(graph, group->top)
	                                                                        : whole;
}

const char *naming_parts(const struct graph *graph, const struct place_group *group)
{
	const char *parts = NULL;
	if (group->parts->weight >= NEARLY_ALL * group->weight)
		return "";
	for (const struct group_part *part = group->parts; part < group->parts + GROUP_PARTS; part++) {
		if (parts && part->weight < SMALLEST_PART * group->weight)
			break;
		const char *name = naming_code(graph, naming_own_place(graph, part->place));
		double percent = 100 * part->weight / group->weight;
		parts = parts ? intern_format("%s, %.0f%% in %s", parts, percent, name)
		              : intern_format(" Of that, %.0f%% is in %s", percent, name);
	}
	return intern_format("%s.", parts);
}
