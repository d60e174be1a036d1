/* The rules are those of OpenMP 5.2, section 17.2, "Clauses on Combined and Composite Constructs". */
#include "instrumenter/rewrite/split.h"

#include "instrumenter/process.h"

struct splitter {
	struct split *split;
	const struct site *site;
	const struct directive *directive;
	struct part *outer, *inner;
	bool fortran;
	GPtrArray *inner_variables; /* those whose originals the inner part reads or writes */
};

static bool is_named(const struct clause *clause, const char *const *names)
{
	return g_strv_contains(names, clause->name);
}

#define IS_NAMED(clause, ...) is_named(clause, (const char *[]){__VA_ARGS__, NULL})

static void add_part(struct split *split, enum leaf leaf, const struct directive *directive, unsigned from, unsigned to)
{
	GString *name = g_string_new(NULL);
	for (unsigned i = from; i < to; i++)
		g_string_append_printf(name, "%s%s", i > from ? " " : "", leaves[directive->leaves[i]].name);
	split->parts[split->length++] = (struct part){leaf, g_string_free(name, false), g_string_new(NULL)};
}

static void find_parts(struct split *split, const struct site *site)
{
	const struct directive *directive = site->directive;
	enum leaf first = directive->leaves[0];
	if (!site->traced || first == LEAF_TARGET || first == LEAF_TEAMS || first == LEAF_DISTRIBUTE) {
		bool parallel = site->traced && first != LEAF_TARGET && directive_has(directive, LEAF_PARALLEL);
		add_part(split, parallel ? LEAF_DISTRIBUTED_PARALLEL : first, directive, 0, directive->length);
		return;
	}
	for (unsigned i = 0, next; i < directive->length; i = next) {
		next = i + 1 + (i + 1 < directive->length && directive->leaves[i + 1] == LEAF_SIMD);
		add_part(split, directive->leaves[i], directive, i, next);
	}
}

static bool inner_privatises(const struct splitter *splitter)
{
	enum leaf leaf = splitter->inner->leaf;
	return leaf != LEAF_WORKSHARE && leaf != LEAF_MASTER && leaf != LEAF_MASKED;
}

static bool firstprivate_is_inner(const struct splitter *splitter)
{
	enum leaf leaf = splitter->inner->leaf;
	return leaf == LEAF_TASKLOOP || (inner_privatises(splitter) && leaf != LEAF_LOOP &&
	                                 (directive_clause(splitter->directive, "lastprivate") ||
	                                  directive_clause(splitter->directive, "allocate")));
}

static void note_variables(struct splitter *splitter, const struct clause *clause)
{
	const char *list = clause->argument ?: "";
	if (!IS_NAMED(clause, "linear"))
		list = clause_after_colon(clause) ?: list;
	else if (strchr(list, '(') && strchr(list, '(') < list + strcspn(list, ":"))
		list = strchr(list, '(') + 1; /* linear(val(x)) */
	g_autofree char *items = g_strdup(list);
	if (IS_NAMED(clause, "linear"))
		items[strcspn(items, ")")] = 0;
	clause_list_variables(items, splitter->inner_variables);
}

static char *hoist(struct splitter *splitter, enum hoist which, const char *expression)
{
	char *variable = site_variable(splitter->site->slot + SLOT_HOISTED + which);
	splitter->split->hoisted[which] = g_strdup(expression);
	g_string_append_printf(splitter->outer->clauses, " firstprivate(%s)", variable);
	return variable;
}

static void place_condition(struct splitter *splitter, const struct clause *clause)
{
	bool inner_takes_it = splitter->inner->leaf == LEAF_TASKLOOP || directive_has(splitter->directive, LEAF_SIMD);
	if (splitter->outer->leaf != LEAF_PARALLEL) {
		clause_print(clause, splitter->inner->clauses);
	} else if (clause->argument && clause_after_colon(clause)) {
		bool parallel = g_ascii_tolower(*clause->argument) == 'p';
		clause_print(clause, (parallel ? splitter->outer : splitter->inner)->clauses);
	} else if (inner_takes_it && clause->argument && !splitter->split->hoisted[HOIST_CONDITION]) {
		g_autofree char *variable = hoist(splitter, HOIST_CONDITION, clause->argument);
		g_string_append_printf(splitter->outer->clauses, " if(%s > 0)", variable);
		g_string_append_printf(splitter->inner->clauses, " if(%s > 0)", variable);
	} else {
		clause_print(clause, splitter->outer->clauses);
	}
}

static void place_schedule(struct splitter *splitter, const struct clause *clause)
{
	const char *kind = clause_after_colon(clause) ?: clause->argument ?: "", *comma = strchr(kind, ',');
	if (!comma || !comma[strspn(comma, ", " G_CSET_DIGITS)] || splitter->split->hoisted[HOIST_CHUNK]) {
		clause_print(clause, splitter->inner->clauses);
		return;
	}
	g_autofree char *variable = hoist(splitter, HOIST_CHUNK, comma + 1);
	g_string_append_printf(splitter->inner->clauses, " schedule(%.*s, %s)", (int)(comma - clause->argument),
	                       clause->argument, variable);
}

static struct part *part_for(struct splitter *splitter, const struct clause *clause)
{
	if (IS_NAMED(clause, "num_threads", "proc_bind", "copyin"))
		return splitter->outer;
	if (IS_NAMED(clause, "filter"))
		return splitter->outer + (splitter->outer->leaf == LEAF_PARALLEL);
	if (IS_NAMED(clause, "firstprivate") ? !firstprivate_is_inner(splitter) : !inner_privatises(splitter))
		return splitter->outer;
	if (IS_NAMED(clause, "firstprivate", "lastprivate", "reduction", "linear"))
		note_variables(splitter, clause);
	return splitter->inner;
}

static void place_clause(struct splitter *splitter, const struct clause *clause)
{
	if (IS_NAMED(clause, "if")) {
		place_condition(splitter, clause);
	} else if (IS_NAMED(clause, "schedule")) {
		place_schedule(splitter, clause);
	} else if (IS_NAMED(clause, "shared", "default")) {
		for (struct part *part = splitter->outer; part <= splitter->inner; part++)
			if (leaves[part->leaf].traits & OWN_DATA)
				clause_print(clause, part->clauses);
	} else {
		clause_print(clause, part_for(splitter, clause)->clauses);
	}
}

static gboolean same_ignoring_case(const void *one, const void *other)
{
	return g_ascii_strcasecmp(one, other) == 0;
}

static void share_inner_variables(struct splitter *splitter)
{
	g_autoptr(GPtrArray) shared = words_new();
	DIRECTIVE_FOR_EACH (clause, splitter->directive)
		if (IS_NAMED(clause, "shared") && clause->argument)
			clause_list_variables(clause->argument, shared);
	for (guint i = 0; i < splitter->inner_variables->len; i++) {
		const char *variable = splitter->inner_variables->pdata[i];
		if (g_ptr_array_find_with_equal_func(shared, variable,
		                                     splitter->fortran ? same_ignoring_case : g_str_equal, NULL))
			continue;
		words_add(shared, variable, NULL);
		g_string_append_printf(splitter->outer->clauses, " shared(%s)", variable);
	}
}

void split_site(struct split *split, const struct site *site, bool fortran, bool lenient)
{
	*split = (struct split){0};
	find_parts(split, site);
	g_autoptr(GPtrArray) variables = words_new();
	struct splitter splitter = {split,   site,     site->directive, split->parts, split->parts + split->length - 1,
	                            fortran, variables};
	bool shared_by_default = !fortran; /* there, the variables of sequential loops are not */
	DIRECTIVE_FOR_EACH (clause, site->directive) {
		const char *sharing = IS_NAMED(clause, "default") ? clause->argument : NULL;
		if (lenient && sharing && g_ascii_strcasecmp(sharing, "none") == 0 &&
		    site->directive->leaves[0] == LEAF_PARALLEL)
			continue;
		shared_by_default &= !sharing || g_str_equal(sharing, "shared");
		if (split->length == 1)
			clause_print(clause, splitter.outer->clauses);
		else
			place_clause(&splitter, clause);
	}
	if (splitter.outer->leaf == LEAF_PARALLEL && !shared_by_default)
		share_inner_variables(&splitter);
}

void split_clear(struct split *split)
{
	for (unsigned i = 0; i < split->length; i++) {
		g_free(split->parts[i].name);
		g_string_free(split->parts[i].clauses, true);
	}
	for (unsigned i = 0; i < HOIST_COUNT; i++)
		g_free(split->hoisted[i]);
}
