#include "instrumenter/rewrite/construct.h"

#include "instrumenter/rewrite/split.h"
#include "instrumenter/rewrite/splittable.h"

/* One part of a construct, ready to be written. */
struct part_plan {
	const struct split_part *part;
	const struct hook_step *steps;
	const struct hook_step *body; /* the first step that comes after the user's text */
	struct operands operands;
	bool adds_nowait, omits_barrier, has_inner_hooks, is_whole;
};

static const struct clause *clause_of(const struct hook_site *site, const char *name)
{
	return directive_clause(site->directive, name) ?: directive_clause(site->end_directive, name);
}

/* Whether the construct needs its own barrier, or has a clause that is not known to allow nowait. */
static bool forbids_nowait(const struct hook_site *site)
{
	DIRECTIVE_FOR_EACH (clause, site->directive)
		if (g_str_equal(clause->name, "reduction") && clause->argument &&
		    g_regex_match_simple("^task\\s*,", clause->argument, G_REGEX_CASELESS, 0))
			return true;
	bool barrier_is_shown = site->directive->shape == SHAPE_LOOP || directive_has(site->directive, LEAF_SECTIONS);
	return site->cancellable || clause_of(site, "copyprivate") ||
	       (barrier_is_shown && !splittable_clauses(site->directive));
}

static enum leaf loop_leaf(const struct hook_writer *writer, enum leaf leaf)
{
	return leaf != LEAF_LOOP ? leaf : source_is_fortran(writer->source) ? LEAF_DO : LEAF_FOR;
}

static bool is_worksharing(enum leaf leaf)
{
	return leaf == LEAF_LOOP || (leaves[leaf].traits & BARRIER);
}

/* A parallel region and the worksharing construct that is combined with it are one region, as in OPARI2. */
static bool shares_region(const struct split *split)
{
	return split->length == 2 && split->parts[0].leaf == LEAF_PARALLEL && is_worksharing(split->parts[1].leaf);
}

static const char *describe(const struct hook_writer *writer, const struct hook_site *site, const struct split *split,
                            enum leaf leaf)
{
	const struct directive *directive = site->directive;
	const char *type = leaves[leaf].region_type, *field = "";
	if (shares_region(split) || (leaf == LEAF_WHOLE_PARALLEL && directive_is(directive, LEAF_PARALLEL) &&
	                             is_worksharing(directive->leaves[1])))
		type = intern_format("parallel%s", leaves[loop_leaf(writer, directive->leaves[1])].region_type);
	if (leaf == LEAF_CRITICAL && directive_name(directive))
		field = intern_format("criticalName=%s*", source_name(writer->source, directive_name(directive)));
	if (((leaves[leaf].traits & OWN_DATA) || shares_region(split) || leaf == LEAF_WHOLE_PARALLEL) &&
	    *site->routine->name)
		field = intern_format("functionName=%s*", site->routine->name);
	return writer_describe(writer->source, type, (struct extent){site->head.begin, site->tail.end}, field);
}

static bool uses(const struct hook_step *step, enum operand operand)
{
	for (size_t i = 0; i < MAX_OPERANDS; i++)
		if (step->operands[i] == operand)
			return true;
	return false;
}

static void find_body(struct part_plan *plan)
{
	bool inside = false;
	plan->body = plan->steps;
	for (const struct hook_step *step = plan->steps; step->kind != STEP_DONE; step++) {
		if (step->kind == STEP_OPEN || step->kind == STEP_BODY)
			plan->body = step + 1;
		inside = step->kind == STEP_OPEN || (inside && step->kind != STEP_CLOSE);
		plan->has_inner_hooks |= inside && step->kind == STEP_CALL;
	}
	enum directive_shape shape = leaves[plan->part->leaf].shape;
	plan->has_inner_hooks &= shape == SHAPE_BLOCK || shape == SHAPE_SECTION;
}

static void make_plan(struct part_plan *plan, struct hook_writer *writer, struct hook_site *site,
                      const struct split *split, unsigned index)
{
	const struct split_part *part = &split->parts[index];
	enum leaf leaf = clause_of(site, "copyprivate") ? LEAF_SINGLE_WITH_COPY : loop_leaf(writer, part->leaf);
	*plan = (struct part_plan){part, site->traced ? steps_of_leaf[leaf] : steps_without_hooks,
	                           .is_whole = split->is_whole};
	find_body(plan);
	if (!site->traced)
		return;
	plan->adds_nowait =
		(leaves[part->leaf].traits & BARRIER) && !clause_of(site, "nowait") && !forbids_nowait(site);
	plan->omits_barrier = (leaves[leaf].traits & BARRIER) && !(plan->adds_nowait && split->length == 1);
	const char *description = describe(writer, leaf == LEAF_SECTION ? site->parent : site, split, leaf);
	if (leaf == LEAF_SECTION)
		site->handle = site->parent->handle;
	else if (index == 0 || !shares_region(split))
		site->handle = writer_new_handle(writer);
	/* A taskloop within its own parallel region must not write the variable that names the team. */
	plan->operands = (struct operands){site->handle, site->slot + (index > 0), description};
}

static void add_variable_clause(GString *text, const char *clause, unsigned from, unsigned to)
{
	for (unsigned slot = from; slot < to; slot++)
		g_string_append_printf(text, " %s(%s)", clause, site_variable(slot));
}

/* C declares our variables inside the enclosing constructs. In Fortran each such construct needs clauses for them. */
static void add_sharing(const struct hook_writer *writer, const struct hook_site *site, const struct part_plan *plan,
                        GString *text)
{
	enum leaf leaf = plan->part->leaf;
	if (site->traced && leaf == LEAF_PARALLEL)
		add_variable_clause(text, "firstprivate", site->slot + SLOT_OLD_TASK, site->slot + SLOT_OLD_TASK + 1);
	if (site->traced && (leaf == LEAF_TASK || leaf == LEAF_UNTIED_TASK))
		add_variable_clause(text, "firstprivate", site->slot + SLOT_NEW_TASK, site->slot + SLOT_NEW_TASK + 1);
	unsigned traits = plan->is_whole && leaf != LEAF_TARGET ? site->directive->traits : leaves[leaf].traits;
	if (!source_is_fortran(writer->source) || !((site->traced ? traits : site->directive->traits) & OWN_DATA))
		return;
	if (site->traced && leaf == LEAF_PARALLEL && directive_has(site->directive, LEAF_TASKLOOP))
		add_variable_clause(text, "private", site->slot + SLOT_NEW_TASK, site->slot + SLOT_NEW_TASK + 1);
	add_variable_clause(text, "private", site->slot + site_count_slots(site), site->end_slot);
	g_string_append(text, " shared(tracecc_regions)");
}

static void open_directive(struct hook_writer *writer, const struct hook_site *site, const struct part_plan *plan)
{
	g_autoptr(GString) text = g_string_new(plan->part->name);
	g_string_append(text, plan->part->clauses);
	add_sharing(writer, site, plan, text);
	if (plan->adds_nowait && !source_is_fortran(writer->source))
		g_string_append(text, " nowait");
	writer->dialect->directive(writer, text->str);
	if (plan->has_inner_hooks)
		writer->dialect->statement(writer, writer->dialect->group_begin);
}

static void close_directive(struct hook_writer *writer, const struct hook_site *site, const struct part_plan *plan,
                            bool innermost)
{
	enum directive_shape shape = site->directive->shape;
	if (plan->has_inner_hooks && !source_is_fortran(writer->source))
		writer->dialect->statement(writer, writer->dialect->group_end);
	if (!source_is_fortran(writer->source) || shape == SHAPE_STANDALONE || shape == SHAPE_SECTION)
		return;
	g_autoptr(GString) text = g_string_new("end ");
	g_string_append(text, plan->part->name);
	if (innermost && site->end_directive) {
		DIRECTIVE_FOR_EACH (clause, site->end_directive)
			g_string_append(text, clause_spell(clause));
	} else if (plan->part->leaf == LEAF_CRITICAL && directive_name(site->directive)) {
		g_string_append(text, clause_spell(directive_clause(site->directive, "")));
	}
	if (plan->adds_nowait)
		g_string_append(text, " nowait");
	writer->dialect->directive(writer, text->str);
}

static void write_step(struct hook_writer *writer, const struct part_plan *plan, const struct hook_step *step)
{
	/* An explicit barrier, with its hooks, replaces the construct's own only where nowait is added. */
	if (plan->omits_barrier && (step->kind == STEP_BARRIER || (step->hook && strcasestr(step->hook, "barrier"))))
		return;
	if (uses(step, OPERAND_SET_OLD_TASK) && !source_is_fortran(writer->source))
		writer->dialect->declare(writer, plan->operands.slot + SLOT_OLD_TASK);
	if (uses(step, OPERAND_SET_NEW_TASK) && !source_is_fortran(writer->source))
		writer->dialect->declare(writer, plan->operands.slot + SLOT_NEW_TASK);
	if (step->kind == STEP_CALL)
		writer->dialect->call(writer, step, plan->operands);
	else if (step->kind == STEP_BARRIER)
		writer->dialect->directive(writer, "barrier");
}

static void write_head(struct hook_writer *writer, const struct hook_site *site, const struct part_plan *plan)
{
	for (const struct hook_step *step = plan->steps; step < plan->body; step++) {
		if (step->kind == STEP_OPEN && plan->part->name)
			open_directive(writer, site, plan);
		write_step(writer, plan, step);
	}
}

static bool has_step(const struct hook_step *step, enum step_kind kind)
{
	while (step->kind != STEP_DONE && step->kind != kind)
		step++;
	return step->kind == kind;
}

static void write_tail(struct hook_writer *writer, const struct hook_site *site, const struct part_plan *plan,
                       bool innermost)
{
	bool ends_itself = !has_step(plan->body, STEP_CLOSE); /* atomic and section */
	if (ends_itself && !plan->has_inner_hooks)
		close_directive(writer, site, plan, innermost);
	for (const struct hook_step *step = plan->body; step->kind != STEP_DONE; step++) {
		if (step->kind == STEP_CLOSE && plan->part->name)
			close_directive(writer, site, plan, innermost);
		write_step(writer, plan, step);
	}
	if (ends_itself && plan->has_inner_hooks)
		close_directive(writer, site, plan, innermost);
}

static void write_hoisted(struct hook_writer *writer, const struct hook_site *site, const struct split *split)
{
	for (unsigned i = 0; i < split->hoisted_count; i++)
		writer->dialect->assign(writer, site->slot + SLOT_HOISTED + i, &split->hoisted[i]);
	writer->source->has_hoisted_bounds |= split->bounds[0] && split->hoisted_count;
	for (guint i = 0; i < site->loops->len && split->bounds[i]; i++)
		edit_add(writer->edits, (struct edit){g_array_index(site->loops, struct site_loop, i).range, 0,
		                                      intern_format("%s\n", split->bounds[i]), .joins_before = true});
}

static void write_construct(struct hook_writer *writer, const struct hook_site *site, const struct split *split,
                            const struct part_plan *plans)
{
	const unsigned parts = split->length;
	bool grouped = site->directive->shape != SHAPE_SECTION && site->traced && !source_is_fortran(writer->source);
	if (grouped)
		writer->dialect->statement(writer, writer->dialect->group_begin);
	write_hoisted(writer, site, split);
	for (unsigned i = 0; i < parts; i++)
		write_head(writer, site, &plans[i]);
	if (site->directive->shape != SHAPE_STANDALONE) {
		writer_replace(writer, site->head.begin, site->head.end, site->depth);
		writer_move(writer, site->tail.end, site->routine);
	}
	for (unsigned i = parts; i-- > 0;)
		write_tail(writer, site, &plans[i], i + 1 == parts);
	if (grouped)
		writer->dialect->statement(writer, writer->dialect->group_end);
	if (site->directive->shape == SHAPE_STANDALONE)
		writer_replace(writer, site->head.begin, site->head.end, site->depth);
	else
		writer_replace(writer, site->tail.begin, site->tail.end, -site->depth);
}

void construct_splice(struct hook_writer *writer, struct hook_site *site, bool lenient)
{
	bool needs_sharing =
		source_is_fortran(writer->source) && site->encloses_hooks && (site->directive->traits & OWN_DATA);
	/* Attributes and pragmas may not be mixed on one statement. */
	if (!site->traced && !needs_sharing && !site->directive->is_attribute)
		return;
	struct split split;
	struct part_plan plans[MAX_PARTS] = {0};
	split_site(&split, writer->source, site, lenient);
	for (unsigned i = 0; i < split.length; i++)
		make_plan(&plans[i], writer, site, &split, i);
	write_construct(writer, site, &split, plans);
}
