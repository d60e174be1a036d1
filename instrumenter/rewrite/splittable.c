/* The plain compiler is the reference, also where OpenMP would allow another behaviour. A construct is split only if
 * these rules cover all its clauses and loops. test_same_results.py checks the rules against the compilers. */
#include "instrumenter/rewrite/splittable.h"

static bool matches(const char *pattern, const char *text)
{
	return text && g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Whether the expression has no call, assignment or increment. A Fortran array looks like a call. */
static bool lacks_side_effects(const char *expression)
{
	return !matches("[\\w)\\]>]\\s*\\(|\\{|\\+\\+|--|(^|[^=!<>/]|<<|>>)=(?!=)", expression);
}

static bool is_plain_clause(const struct clause *clause)
{
	/* No modifier, such as inscan or conditional, and no array section whose bounds are computed. */
	if (CLAUSE_IS(clause, "reduction"))
		return !matches("^inscan\\s*,|[[(][\\d\\s:,]*[^\\d\\s:,\\])]", clause->argument);
	if (CLAUSE_IS(clause, "lastprivate"))
		return !clause_after_colon(clause);
	return CLAUSE_IS(clause, "if", "num_threads", "proc_bind", "copyin", "default", "shared", "private",
	                 "firstprivate", "schedule", "collapse", "ordered", "order", "bind", "nowait", "safelen",
	                 "simdlen", "aligned", "nontemporal", "filter", "grainsize", "num_tasks", "final", "priority",
	                 "untied", "mergeable", "nogroup");
}

bool splittable_clauses(const struct directive *directive)
{
	DIRECTIVE_FOR_EACH (clause, directive)
		if (!is_plain_clause(clause))
			return false;
	return true;
}

bool splittable_bounds_come_first(const struct source_file *source, const struct directive *directive)
{
	const struct clause *schedule = directive_clause(directive, "schedule");
	return source_is_fortran(source) && directive->length == 2 &&
	       (directive->leaves[1] == LEAF_DO || directive->leaves[1] == LEAF_LOOP) &&
	       !directive_clause(directive, "ordered") && !(schedule && matches("^static\\b", clause_value(schedule)));
}

bool splittable_chunk_comes_first(const struct source_file *source, const struct directive *directive)
{
	return source_is_fortran(source) ? splittable_bounds_come_first(source, directive) : source->is_from_clang;
}

bool splittable_shares_condition(const struct directive *directive, const struct clause *clause)
{
	return directive->leaves[0] == LEAF_PARALLEL && !clause_after_colon(clause) &&
	       (directive_has(directive, LEAF_TASKLOOP) || directive_has(directive, LEAF_SIMD));
}

static bool mentions(const struct source_file *source, const char *expression, const char *name)
{
	g_autofree char *escaped = g_regex_escape_string(name, -1);
	return matches(intern_format("(?%si)(?<!\\w)%s(?!\\w)", source_is_fortran(source) ? "" : "-", escaped),
	               expression);
}

static bool is_loop_variable(const struct source_file *source, const struct hook_site *site, const char *name)
{
	VALUES_FOR_EACH (const struct site_loop, loop, site->loops)
		if (mentions(source, loop->variable, name))
			return true;
	return false;
}

/* Compilers differ in whether such an expression reads the original or the thread's copy. */
static bool reads_a_copy(const struct source_file *source, const struct hook_site *site, const char *expression)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	DIRECTIVE_FOR_EACH (clause, site->directive)
		if (CLAUSE_IS(clause, "private", "firstprivate", "lastprivate", "reduction"))
			clause_list_variables(clause_value(clause), names);
	POINTERS_FOR_EACH (const char, name, names) {
		bool is_common_block = *name == '/'; /* whose members are not known here */
		if (is_common_block ? matches("[a-z]", expression)
		                    : mentions(source, expression, name) && !is_loop_variable(source, site, name))
			return true;
	}
	return false;
}

static bool loops_allow(const struct source_file *source, const struct hook_site *site)
{
	if (site->directive->shape == SHAPE_LOOP &&
	    (!site->loops->len || site->loops->len != directive_count_loops(site->directive)))
		return false;
	bool moved = splittable_bounds_come_first(source, site->directive);
	for (guint i = 0; i < site->loops->len; i++) {
		const char *control = g_array_index(site->loops, struct site_loop, i).control;
		/* The scanner keeps no string's text, and a lock routine is rewritten where it stands. */
		if (moved ? matches("\"|omp_test_", control) : reads_a_copy(source, site, control))
			return false;
		for (guint outer = 0; moved && outer < i; outer++)
			if (mentions(source, control, g_array_index(site->loops, struct site_loop, outer).variable))
				return false;
	}
	return true;
}

/* In C a hoisted expression is evaluated before the other clauses, which is safe only without side effects. */
static bool may_reorder(const struct directive *directive)
{
	DIRECTIVE_FOR_EACH (clause, directive)
		if (CLAUSE_IS(clause, "if", "num_threads", "schedule") && !lacks_side_effects(clause->argument))
			return false;
	return true;
}

static bool chunk_allows(const struct source_file *source, const struct hook_site *site, const char *chunk)
{
	if (!chunk || clause_is_number(chunk))
		return true;
	if (!splittable_chunk_comes_first(source, site->directive))
		return !reads_a_copy(source, site, chunk);
	return source_is_fortran(source) || may_reorder(site->directive);
}

static bool clause_allows(const struct source_file *source, const struct hook_site *site, const struct clause *clause)
{
	const struct directive *directive = site->directive;
	/* Another default would privatise, in the outer part, variables that the inner part writes implicitly. */
	if (CLAUSE_IS(clause, "default"))
		return matches("^(shared|none)$", clause->argument) ||
		       (source_is_fortran(source) && directive->length == 2 && !directive_has(directive, LEAF_LOOP) &&
		        directive->leaves[0] == LEAF_PARALLEL);
	/* gfortran does not copy the loop's variable out of the combined form. */
	if (CLAUSE_IS(clause, "lastprivate"))
		return !source_is_fortran(source) || !directive_has(directive, LEAF_TASKLOOP);
	/* GCC evaluates num_threads and `if` in another order in the split form. */
	if (CLAUSE_IS(clause, "num_threads") && directive_clause(directive, "if"))
		return source_is_fortran(source) || may_reorder(directive);
	if (CLAUSE_IS(clause, "schedule"))
		return chunk_allows(source, site, clause_chunk(clause));
	/* Clang 14 crashes on a variable condition in `taskloop simd`. */
	if (CLAUSE_IS(clause, "if") && splittable_shares_condition(directive, clause))
		return !(directive_has(directive, LEAF_TASKLOOP) && directive_has(directive, LEAF_SIMD)) &&
		       may_reorder(directive) && !reads_a_copy(source, site, clause->argument);
	bool is_inner_condition =
		CLAUSE_IS(clause, "if") && (directive->leaves[0] != LEAF_PARALLEL ||
	                                    (clause_after_colon(clause) && !matches("^parallel", clause->argument)));
	return !(is_inner_condition || CLAUSE_IS(clause, "filter", "grainsize", "num_tasks", "final", "priority")) ||
	       (lacks_side_effects(clause->argument) && !reads_a_copy(source, site, clause_value(clause)));
}

bool splittable(const struct source_file *source, const struct hook_site *site)
{
	DIRECTIVE_FOR_EACH (clause, site->directive)
		if (!clause_allows(source, site, clause))
			return false;
	return !source->kind.never_splits && splittable_clauses(site->directive) && loops_allow(source, site);
}
