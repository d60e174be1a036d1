/* The rules are those of OpenMP 5.2, section 17.2, "Clauses on Combined and Composite Constructs". */
#include "instrumenter/rewrite/split.h"

#include "instrumenter/rewrite/splittable.h"

struct splitter {
	struct split *split;
	const struct source_file *source;
	const struct hook_site *site;
	const struct directive *directive;
	struct split_part *outer, *inner;
	GPtrArray *inner_variables; /* privatised variables whose originals the inner part reads or writes */
};

static void add_part(struct split *split, enum leaf leaf, const struct directive *directive, unsigned from, unsigned to)
{
	const char *name = from < to ? leaves[directive->leaves[from]].name : NULL;
	for (unsigned i = from + 1; i < to; i++)
		name = intern_format("%s %s", name, leaves[directive->leaves[i]].name);
	split->parts[split->length++] = (struct split_part){leaf, name, ""};
}

static void add_clause(struct split_part *part, const struct clause *clause)
{
	part->clauses = intern_format("%s%s", part->clauses, clause_spell(clause));
}

static void keep_whole(struct split *split, const struct hook_site *site)
{
	const struct directive *directive = site->directive;
	enum leaf leaf = directive->leaves[0];
	split->is_whole = true;
	if (site->traced && leaf != LEAF_TARGET && directive_has(directive, LEAF_PARALLEL))
		leaf = LEAF_WHOLE_PARALLEL;
	if (site->traced && directive_has(directive, LEAF_TASKLOOP)) {
		if (leaf == LEAF_WHOLE_PARALLEL)
			add_part(split, leaf, directive, 0, 0);
		leaf = LEAF_TASKLOOP;
	}
	add_part(split, leaf, directive, 0, directive->length);
}

static void find_parts(struct split *split, const struct source_file *source, const struct hook_site *site)
{
	const struct directive *directive = site->directive;
	enum leaf first = directive->leaves[0];
	bool is_combined = directive->length > 1 && directive->leaves[1] != LEAF_SIMD;
	if (!site->traced || first == LEAF_TARGET || first == LEAF_TEAMS || first == LEAF_DISTRIBUTE ||
	    (is_combined && !splittable(source, site))) {
		keep_whole(split, site);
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
	                                 directive_clause(splitter->directive, "lastprivate"));
}

/* Moves an expression into a variable that is set before the construct. Returns the text that replaces it. */
static const char *hoist(struct splitter *splitter, const char *expression, bool is_condition)
{
	struct split *split = splitter->split;
	/* Only a directive that repeats a clause exceeds MAX_HOISTED, and the compiler will refuse it. */
	if (clause_is_number(expression) || split->hoisted_count == MAX_HOISTED)
		return expression;
	const char *variable = site_variable(splitter->site->slot + SLOT_HOISTED + split->hoisted_count);
	split->hoisted[split->hoisted_count++] = (struct hoisted){expression, is_condition};
	add_clause(splitter->outer, &(struct clause){"firstprivate", variable});
	return is_condition ? intern_format("%s > 0", variable) : variable;
}

/* Places an `if`, num_threads or schedule clause. */
static void place_expression(struct splitter *splitter, const struct clause *clause)
{
	const struct directive *directive = splitter->directive;
	bool is_schedule = CLAUSE_IS(clause, "schedule");
	bool is_outer = !is_schedule && splitter->outer->leaf == LEAF_PARALLEL &&
	                (!clause_after_colon(clause) || g_ascii_tolower(*clause->argument) == 'p' ||
	                 CLAUSE_IS(clause, "num_threads"));
	bool is_shared = CLAUSE_IS(clause, "if") && splittable_shares_condition(directive, clause);
	const char *expression = is_schedule ? clause_chunk(clause) : clause->argument ? clause_value(clause) : NULL;
	/* The region's own clauses must still be evaluated before hoisted bounds. */
	bool comes_first =
		is_schedule ? splittable_chunk_comes_first(splitter->source, directive)
			    : is_shared || (is_outer && splittable_bounds_come_first(splitter->source, directive));
	struct clause placed = *clause;
	if (comes_first && expression) /* which is the end of the argument */
		placed.argument = intern_format("%.*s%s", (int)(expression - clause->argument), clause->argument,
		                                hoist(splitter, expression, CLAUSE_IS(clause, "if")));
	add_clause(is_outer ? splitter->outer : splitter->inner, &placed);
	if (is_shared && expression)
		add_clause(splitter->inner, &placed);
}

/* In the order in which gfortran evaluates them. */
static void place_expressions(struct splitter *splitter)
{
	static const char *const names[] = {"if", "num_threads", "schedule"};
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		DIRECTIVE_FOR_EACH (clause, splitter->directive)
			if (CLAUSE_IS(clause, names[i]))
				place_expression(splitter, clause);
}

static const char *hoist_bounds(struct splitter *splitter, const char *list)
{
	const char *end = clause_find_delimiter(list, ","), *first = hoist(splitter, intern_span(list, end), false);
	return *end ? intern_format("%s, %s", first, hoist_bounds(splitter, end + 1)) : first;
}

static struct split_part *part_for(struct splitter *splitter, const struct clause *clause)
{
	if (CLAUSE_IS(clause, "proc_bind", "copyin"))
		return splitter->outer;
	if (CLAUSE_IS(clause, "filter"))
		return splitter->outer + (splitter->outer->leaf == LEAF_PARALLEL);
	if (CLAUSE_IS(clause, "firstprivate") ? !firstprivate_is_inner(splitter) : !inner_privatises(splitter))
		return splitter->outer;
	if (CLAUSE_IS(clause, "firstprivate", "lastprivate", "reduction"))
		clause_list_variables(clause_value(clause), splitter->inner_variables);
	return splitter->inner;
}

static void place_clause(struct splitter *splitter, const struct clause *clause)
{
	if (CLAUSE_IS(clause, "shared", "default")) {
		for (struct split_part *part = splitter->outer; part <= splitter->inner; part++)
			if (leaves[part->leaf].traits & OWN_DATA)
				add_clause(part, clause);
	} else if (!CLAUSE_IS(clause, "if", "num_threads", "schedule")) {
		add_clause(part_for(splitter, clause), clause);
	}
}

static void share_inner_variables(struct splitter *splitter)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
	DIRECTIVE_FOR_EACH (clause, splitter->directive)
		if (CLAUSE_IS(clause, "shared") && clause->argument)
			clause_list_variables(clause->argument, names);
	POINTERS_FOR_EACH (const char, name, names)
		g_hash_table_add(shared, (void *)source_name(splitter->source, name));
	POINTERS_FOR_EACH (const char, name, splitter->inner_variables)
		if (g_hash_table_add(shared, (void *)source_name(splitter->source, name)))
			add_clause(splitter->outer, &(struct clause){"shared", name});
}

void split_site(struct split *split, const struct source_file *source, const struct hook_site *site, bool lenient)
{
	*split = (struct split){0};
	find_parts(split, source, site);
	g_autoptr(GPtrArray) variables = g_ptr_array_new();
	struct splitter splitter = {
		split, source, site, site->directive, split->parts, split->parts + split->length - 1, variables};
	bool is_split = !split->is_whole && split->length > 1;
	/* In Fortran, the variables of sequential loops are private by default. */
	bool shared_by_default = !source_is_fortran(source);
	DIRECTIVE_FOR_EACH (clause, site->directive) {
		const char *sharing = CLAUSE_IS(clause, "default") ? clause->argument : NULL;
		if (lenient && sharing && g_ascii_strcasecmp(sharing, "none") == 0 &&
		    site->directive->leaves[0] == LEAF_PARALLEL && !split->is_whole)
			continue;
		shared_by_default &= !sharing || g_str_equal(sharing, "shared");
		if (is_split)
			place_clause(&splitter, clause);
		else
			add_clause(splitter.inner, clause);
	}
	if (!is_split)
		return;
	place_expressions(&splitter);
	for (guint i = 0; i < site->loops->len && splittable_bounds_come_first(source, site->directive); i++)
		split->bounds[i] = hoist_bounds(&splitter, g_array_index(site->loops, struct site_loop, i).control);
	if (splitter.outer->leaf == LEAF_PARALLEL && !shared_by_default)
		share_inner_variables(&splitter);
}
