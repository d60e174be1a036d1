#include "instrumenter/rewrite/selection.h"

static void add_words(const struct source_file *source, struct extent uses, GPtrArray *names)
{
	for (size_t i = uses.begin; i < uses.end; i++)
		g_ptr_array_add(names, source->called_names->pdata[i]);
}

static void add_declared_names(const struct source_file *source, const struct directive *directive, GPtrArray *names)
{
	g_autoptr(GPtrArray) listed = g_ptr_array_new();
	DIRECTIVE_FOR_EACH (clause, directive)
		clause_list_variables(clause->argument ?: "", listed);
	POINTERS_FOR_EACH (const char, qualified, listed) {
		const char *name = strrchr(qualified, ':') ? strrchr(qualified, ':') + 1 : qualified;
		g_ptr_array_add(names, (void *)source_name(source, name));
	}
}

/* What device code calls is compiled for the device too, where our hooks do not exist. Calls are matched by name. */
static void find_device_routines(struct source_file *source)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autoptr(GHashTable) by_name = list_table_new();
	POINTERS_FOR_EACH (const struct hook_site, site, source->sites)
		if (directive_has_trait(site->directive, DEVICE))
			add_words(source, site->uses, names);
		else if (directive_is(site->directive, LEAF_DECLARE_TARGET) ||
		         directive_is(site->directive, LEAF_ACC_ROUTINE))
			add_declared_names(source, site->directive, names);
	POINTERS_FOR_EACH (struct routine, routine, source->routines) {
		if (routine->device)
			add_words(source, routine->uses, names);
		list_table_add(by_name, routine->short_name, routine);
	}
	for (guint i = 0; i < names->len; i++) {
		const GPtrArray *namesakes = g_hash_table_lookup(by_name, names->pdata[i]);
		for (guint j = 0; namesakes && j < namesakes->len; j++) {
			struct routine *routine = namesakes->pdata[j];
			routine->device = true;
			add_words(source, routine->uses, names);
		}
		g_hash_table_remove(by_name, names->pdata[i]);
	}
}

static bool is_out_of_reach(const struct source_file *source, const struct hook_site *site)
{
	for (const struct hook_site *outer = site->parent; outer; outer = outer->parent)
		if (outer->directive->traits & OPAQUE)
			return true;
	return !site->routine || site->routine->device || source_is_system(source, site->head.begin);
}

/* A `loop` that no team shares is run by one thread, or stands where no call is allowed. */
static bool is_shared_by_team(const struct hook_site *loop)
{
	const struct clause *binding = directive_clause(loop->directive, "bind");
	if (binding)
		return binding->argument && g_ascii_strcasecmp(binding->argument, "parallel") == 0;
	return loop->parent && directive_is(loop->parent->directive, LEAF_PARALLEL) &&
	       loop->parent->directive->length == 1;
}

static bool has_hooks(const struct source_file *source, const struct hook_site *site)
{
	const struct directive *directive = site->directive;
	if (!directive)
		return true;
	if (directive_is(site->directive, LEAF_SECTION))
		return site->parent && site->parent->traced;
	if (directive_is(site->directive, LEAF_LOOP))
		return is_shared_by_team(site);
	if (((directive->traits & ON_REQUEST) && !source->kind.atomics) ||
	    (directive_is(site->directive, LEAF_ORDERED) && directive_clause(directive, "simd")))
		return false;
	return leaves[directive->leaves[0]].region_type || directive_has(directive, LEAF_PARALLEL);
}

/* A construct that is cancelled may not have nowait. */
static void note_cancellation(const struct hook_site *site)
{
	struct hook_site *outer = site->parent;
	if (outer && directive_is(outer->directive, LEAF_SECTION))
		outer = outer->parent;
	if (outer)
		outer->cancellable = true;
}

/* Returns why the ends of a region cannot be paired, or NULL. */
static const char *find_obstacle(const struct source_file *source, const struct hook_site *begin,
                                 const struct hook_site *end)
{
	if (begin->parent != end->parent)
		return directive_has_trait((end->parent ?: begin->parent)->directive, OPENACC)
		               ? "is not in the same OpenACC construct as"
		               : "is not in the same OpenMP construct as";
	return source_is_fortran(source) && begin->routine != end->routine ? "is not in the same procedure as" : NULL;
}

static void omit_end(struct source_file *source, const struct hook_site *end, const char *obstacle,
                     const struct hook_site *begin)
{
	const char *verb = strchr(leaves[end->directive->leaves[0]].name, ' ') + 1,
		   *name = directive_name(end->directive);
	const char *place = begin ? source_locate(source, begin->head.begin) : NULL;
	source_omit(source, end->head.begin, "%s(%s) %s begin(%s) %s%s", verb, name, obstacle, name,
	            place ? "at " : "before it", place ?: "");
}

/* `open` lists the beginnings that await an end. `region_begin` is NULL in those whose enclosing region has ended. */
static void pair_end(struct source_file *source, GPtrArray *open, struct hook_site *end)
{
	guint count = open->len;
	const char *name = source_name(source, directive_name(end->directive));
	while (count &&
	       name != source_name(source, directive_name(((struct hook_site *)open->pdata[count - 1])->directive)))
		count--;
	struct hook_site *begin = count ? open->pdata[count - 1] : NULL;
	const char *obstacle = !begin                 ? "has no"
	                       : !begin->region_begin ? "comes after the end of a region that encloses"
	                                              : find_obstacle(source, begin, end);
	if (obstacle)
		omit_end(source, end, obstacle, begin);
	else
		end->region_begin = begin;
	if (!begin || !directive_is(end->directive, LEAF_REGION_END))
		return;
	g_ptr_array_remove_index(open, count - 1);
	begin->region_end = obstacle ? NULL : end;
	for (guint i = count - 1; !obstacle && i < open->len; i++)
		((struct hook_site *)open->pdata[i])->region_begin = NULL;
}

/* Leaves a `region_begin` in just those directives that make up whole, nested regions. */
static void pair_regions(struct source_file *source)
{
	g_autoptr(GPtrArray) open = g_ptr_array_new();
	POINTERS_FOR_EACH (struct hook_site, site, source->sites)
		if (directive_is(site->directive, LEAF_REGION_BEGIN) && site->routine)
			g_ptr_array_add(open, site->region_begin = site);
		else if (directive_has_trait(site->directive, NAMED) && site->routine)
			pair_end(source, open, site);
	POINTERS_FOR_EACH (const struct hook_site, begin, open) {
		const char *name = directive_name(begin->directive);
		source_omit(source, begin->head.begin, "begin(%s) has no end(%s)", name, name);
	}
	POINTERS_FOR_EACH (struct hook_site, site, source->sites)
		if (site->region_begin && !site->region_begin->region_end)
			site->region_begin = NULL;
}

/* Sites that do not enclose each other reuse the same slots. */
static void assign_slots(struct hook_site *site)
{
	const struct hook_site *outers[] = {site->parent, site->outer_region};
	for (size_t i = 0; i < G_N_ELEMENTS(outers); i++)
		if (outers[i] && outers[i]->routine == site->routine)
			site->slot = MAX(site->slot, outers[i]->slot + site_count_slots(outers[i]));
	site->end_slot = site->slot + site_count_slots(site);
	if (!site->traced)
		return;

	for (struct hook_site *outer = site->parent; outer; outer = outer->parent) {
		outer->end_slot = MAX(outer->end_slot, site->end_slot);
		outer->encloses_hooks = true;
	}
}

/* Fortran can be told that the hooks of user regions are pure. An end is decided with its beginning. */
static bool is_forbidden(const struct source_file *source, const struct hook_site *site)
{
	bool is_region = directive_has_trait(site->directive, NAMED);
	return site->routine->restricted &&
	       (!is_region || (directive_is(site->directive, LEAF_REGION_BEGIN) && !source_is_fortran(source)));
}

/* Decides for a directive that is wanted and has hooks. */
static bool can_trace(struct source_file *source, const struct hook_site *site)
{
	bool pomp = directive_has_trait(site->directive, POMP);
	if (pomp && site->routine && (site->directive->traits & NAMED) && site->region_begin != site)
		return site->region_begin && site->region_begin->traced && !is_out_of_reach(source, site);
	size_t position = site->head.begin;
	if (source_is_system(source, position))
		return false;
	if (pomp && !site->routine)
		source_omit(source, position, "a pomp directive must stand among a function's statements");
	else if (pomp && is_out_of_reach(source, site))
		source_omit(source, position, "no hook can stand in device code or within simd, workshare or atomic");
	else if (!is_out_of_reach(source, site) && is_forbidden(source, site))
		source_omit(source, position, "%s may call nothing that has side effects", site->routine->name);
	else
		return !is_out_of_reach(source, site);
	return false;
}

void selection_choose_sites(struct source_file *source)
{
	find_device_routines(source);
	pair_regions(source);
	/* Calls of a lock routine that the file defines itself must not be replaced. */
	g_autoptr(GHashTable) own_locks = g_hash_table_new(NULL, NULL);
	POINTERS_FOR_EACH (const struct routine, routine, source->routines)
		g_hash_table_add(own_locks, (void *)site_lock_hook(routine->short_name, strlen(routine->short_name)));
	struct hook_site *open = NULL;
	bool wanted = true;
	POINTERS_FOR_EACH (struct hook_site, site, source->sites) {
		if (directive_is(site->directive, LEAF_INSTRUMENT) || directive_is(site->directive, LEAF_NOINSTRUMENT))
			wanted = directive_is(site->directive, LEAF_INSTRUMENT);
		if (directive_is(site->directive, LEAF_CANCEL))
			note_cancellation(site);
		site->outer_region = open;
		if (site->region_begin == site)
			open = site;
		else if (site->region_begin && directive_is(site->directive, LEAF_REGION_END))
			open = site->region_begin->outer_region;
		bool follows = directive_is(site->directive, LEAF_SECTION) ||
		               (site->region_begin && site->region_begin != site);
		site->traced = (wanted || follows) && has_hooks(source, site) &&
		               !g_hash_table_lookup(own_locks, site->lock_hook) && can_trace(source, site);
		assign_slots(site);
		source->has_work |= site->traced;
	}
	source->has_work |= source->has_pomp;
}
