#include "instrumenter/rewrite/selection.h"

#include "instrumenter/process.h"

static bool is_leaf(const struct site *site, enum leaf leaf)
{
	return site->directive && site->directive->leaves[0] == leaf;
}

static void add_words(const struct source *source, struct range uses, GPtrArray *names)
{
	for (size_t i = uses.begin; i < uses.end; i++)
		g_ptr_array_add(names, source->words->pdata[i]);
}

static void add_declared_names(const struct source *source, const struct directive *directive, GPtrArray *names)
{
	g_autoptr(GPtrArray) listed = words_new();
	DIRECTIVE_FOR_EACH (clause, directive)
		clause_list_variables(clause->argument ?: "", listed);
	for (guint i = 0; i < listed->len; i++) {
		const char *qualified = listed->pdata[i],
			   *name = strrchr(qualified, ':') ? strrchr(qualified, ':') + 1 : qualified;
		g_autofree char *lower = g_ascii_strdown(name, -1);
		g_ptr_array_add(names,
		                (void *)g_intern_string(source->kind.language == LANGUAGE_FORTRAN ? lower : name));
	}
}

/* What device code calls is compiled for the device too, where our hooks do not exist. Names stand in for calls. */
static void find_device_routines(struct source *source)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autoptr(GHashTable) by_name = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	for (guint i = 0; i < source->sites->len; i++) {
		const struct site *site = source->sites->pdata[i];
		if (site->directive && (site->directive->traits & DEVICE))
			add_words(source, site->uses, names);
		else if (is_leaf(site, LEAF_DECLARE_TARGET))
			add_declared_names(source, site->directive, names);
	}
	for (guint i = 0; i < source->routines->len; i++) {
		struct routine *routine = source->routines->pdata[i];
		if (routine->device)
			add_words(source, routine->uses, names);
		multimap_add(by_name, routine->short_name, routine);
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

static bool is_out_of_reach(const struct source *source, const struct site *site)
{
	for (const struct site *outer = site->parent; outer; outer = outer->parent)
		if (outer->directive->traits & OPAQUE)
			return true;
	return !site->routine || site->routine->device || source_is_system(source, site->head.begin);
}

/* Any other `loop` is run by one thread, or stands where nothing else may. */
static bool is_shared_by_team(const struct site *loop)
{
	const struct clause *binding = directive_clause(loop->directive, "bind");
	if (binding)
		return binding->argument && g_ascii_strcasecmp(binding->argument, "parallel") == 0;
	return loop->parent && is_leaf(loop->parent, LEAF_PARALLEL) && loop->parent->directive->length == 1;
}

static bool has_hooks(const struct site *site, const struct options *options)
{
	const struct directive *directive = site->directive;
	if (!directive)
		return true;
	if (is_leaf(site, LEAF_SECTION))
		return site->parent && site->parent->traced;
	if (is_leaf(site, LEAF_LOOP))
		return is_shared_by_team(site);
	if (((directive->traits & ON_REQUEST) && !options->atomics) ||
	    (is_leaf(site, LEAF_ORDERED) &&
	     (directive->shape == SHAPE_STANDALONE || directive_clause(directive, "simd"))))
		return false;
	return leaves[directive->leaves[0]].region_type || directive_has(directive, LEAF_PARALLEL);
}

/* A construct that is cancelled may not have nowait. */
static void note_cancellation(const struct site *site)
{
	struct site *outer = site->parent;
	if (outer && is_leaf(outer, LEAF_SECTION))
		outer = outer->parent;
	if (outer)
		outer->cancellable = true;
}

static bool same_region(const struct source *source, const struct site *one, const struct site *other)
{
	int (*compare)(const char *, const char *) =
		source->kind.language == LANGUAGE_FORTRAN ? g_ascii_strcasecmp : strcmp;
	return compare(directive_name(one->directive), directive_name(other->directive)) == 0;
}

static bool complain_of_end(const struct source *source, const struct site *site, const struct site *open,
                            GError **error)
{
	const char *verb = strchr(leaves[site->directive->leaves[0]].name, ' ') + 1,
		   *name = directive_name(site->directive);
	if (!open)
		return source_complain(source, site->head.begin, error, PROBLEM_MISTAKE,
		                       "%s(%s) has no begin(%s) before it", verb, name, name);
	g_autofree char *place = source_locate(source, open->head.begin);
	return source_complain(source, site->head.begin, error, PROBLEM_MISTAKE,
	                       same_region(source, site, open)
	                               ? "%s(%s) is not in the same OpenMP construct as begin(%s) at %s"
	                               : "%s(%s) does not match begin(%s) at %s; regions must nest",
	                       verb, name, directive_name(open->directive), place);
}

static bool pair_region(const struct source *source, struct site *site, struct site **open, GError **error)
{
	if (is_leaf(site, LEAF_REGION_BEGIN)) {
		*open = site->region_begin = site;
		return true;
	}
	struct site *begin = *open;
	while (is_leaf(site, LEAF_REGION_ALTEND) && begin && !same_region(source, site, begin))
		begin = begin->outer_region;
	if (!begin || !same_region(source, site, begin) || begin->parent != site->parent)
		return complain_of_end(source, site, begin, error);
	if (source->kind.language == LANGUAGE_FORTRAN && begin->routine != site->routine)
		return source_complain(source, begin->head.begin, error, PROBLEM_MISTAKE,
		                       "begin(%s) has no end(%s) in its procedure", directive_name(begin->directive),
		                       directive_name(begin->directive));
	site->region_begin = begin;
	site->traced = begin->traced && !is_out_of_reach(source, site);
	if (is_leaf(site, LEAF_REGION_END)) {
		begin->region_end = site;
		*open = begin->outer_region;
	}
	return true;
}

static unsigned slots_of(const struct site *site)
{
	if (!site->traced || !site->directive)
		return 0;
	return site->directive->traits & POMP ? is_leaf(site, LEAF_REGION_BEGIN) : SLOTS_PER_CONSTRUCT;
}

/* Variables are shared by sites that do not enclose each other. */
static void assign_slots(struct site *site)
{
	const struct site *outers[] = {site->parent, site->outer_region};
	for (size_t i = 0; i < G_N_ELEMENTS(outers); i++)
		if (outers[i] && outers[i]->routine == site->routine)
			site->slot = MAX(site->slot, outers[i]->slot + slots_of(outers[i]));
	site->end_slot = site->slot + slots_of(site);
	if (!site->traced)
		return;

	for (struct site *outer = site->parent; outer; outer = outer->parent) {
		outer->end_slot = MAX(outer->end_slot, site->end_slot);
		outer->encloses_hooks = true;
	}
}

/* Fortran can be told that the hooks of user regions are pure. A region's end follows its beginning. */
static bool is_forbidden(const struct source *source, const struct site *site)
{
	bool is_region = site->directive && (site->directive->traits & NAMED);
	return site->routine->restricted &&
	       (!is_region || (is_leaf(site, LEAF_REGION_BEGIN) && source->kind.language != LANGUAGE_FORTRAN));
}

static void note_omission(struct source *source, struct site *site)
{
	g_autofree char *place = source_locate(source, site->head.begin);
	g_ptr_array_add(source->omissions, g_strdup_printf("%s: not traced: %s may call nothing that has side effects",
	                                                   place, site->routine->name));
	site->traced = false;
}

/* Returns the hooks of the lock routines whose names the file gives to functions of its own. Calls may mean those. */
static GHashTable *find_own_locks(const struct source *source)
{
	GHashTable *hooks = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < source->routines->len; i++) {
		const char *name = ((const struct routine *)source->routines->pdata[i])->short_name;
		const char *hook = source_lock_hook(name, strlen(name));
		if (hook)
			g_hash_table_add(hooks, (void *)hook);
	}
	return hooks;
}

bool selection_choose_sites(struct source *source, const struct options *options, GError **error)
{
	find_device_routines(source);
	g_autoptr(GHashTable) own_locks = find_own_locks(source);
	struct site *open = NULL;
	bool wanted = true;
	for (guint i = 0; i < source->sites->len; i++) {
		struct site *site = source->sites->pdata[i];
		bool pomp = site->directive && (site->directive->traits & POMP);
		if (is_leaf(site, LEAF_INSTRUMENT) || is_leaf(site, LEAF_NOINSTRUMENT))
			wanted = is_leaf(site, LEAF_INSTRUMENT);
		else if (pomp && !site->routine)
			return source_complain(source, site->head.begin, error, PROBLEM_MISTAKE,
			                       "\"pomp %s\" must stand among a function's statements",
			                       leaves[site->directive->leaves[0]].name);
		if (is_leaf(site, LEAF_CANCEL))
			note_cancellation(site);
		site->outer_region = open;
		site->traced = (wanted || is_leaf(site, LEAF_SECTION)) && has_hooks(site, options) &&
		               !is_out_of_reach(source, site) && !g_hash_table_contains(own_locks, site->lock_hook);
		if (site->traced && is_forbidden(source, site))
			note_omission(source, site);
		if (pomp && (site->directive->traits & NAMED) && !pair_region(source, site, &open, error))
			return false;
		assign_slots(site);
		if (site->traced && !pomp)
			site->routine->may_be_pure = false;
		source->has_work |= site->traced || pomp;
	}
	return !open || source_complain(source, open->head.begin, error, PROBLEM_MISTAKE, "begin(%s) has no end(%s)",
	                                directive_name(open->directive), directive_name(open->directive));
}

struct site *selection_region_at(const struct source *source, size_t position)
{
	guint low = 0, high = source->sites->len;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (((struct site *)source->sites->pdata[middle])->head.begin < position)
			low = middle + 1;
		else
			high = middle;
	}
	return low < source->sites->len ? ((struct site *)source->sites->pdata[low])->outer_region : NULL;
}
