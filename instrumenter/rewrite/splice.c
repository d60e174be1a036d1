#include "instrumenter/rewrite/splice.h"

#include "instrumenter/rewrite/construct.h"
#include "instrumenter/rewrite/selection.h"

bool splice_scan(struct source_file *source, GError **error)
{
	bool scanned = source_is_fortran(source) ? fortran_scanner_run(source, error) : c_scanner_run(source, error);
	if (scanned)
		selection_choose_sites(source);
	return scanned;
}

static const char *describe_named(const struct hook_writer *writer, struct extent range, const char *name)
{
	return writer_describe(writer->source, leaves[LEAF_REGION_BEGIN].region_type, range,
	                       intern_format("userRegionName=%s*", name));
}

static void begin_region(struct hook_writer *writer, struct hook_site *site, const struct hook_step *hook)
{
	struct extent range = {site->head.begin, site->region_end->head.begin};
	site->handle = writer_new_handle(writer);
	writer->dialect->open_region(writer, site);
	writer->dialect->call(writer, hook,
	                      (struct operands){site->handle, site->slot,
	                                        describe_named(writer, range, directive_name(site->directive))});
}

/* A pomp directive is removed even if it is not traced, since the compiler would warn of it. */
static void splice_pomp(struct hook_writer *writer, struct hook_site *site)
{
	const struct hook_step *hook = site->traced ? steps_of_leaf[site->directive->leaves[0]] : NULL;
	if (hook && site->region_begin == site)
		begin_region(writer, site, hook);
	else if (hook && site->region_begin)
		writer->dialect->close_region(writer, site->region_begin);
	else if (hook)
		writer->dialect->call(writer, hook, (struct operands){0});
	writer_replace(writer, site->head.begin, site->head.end, site->depth);
}

static bool is_in_region(size_t position, const struct hook_site *begin)
{
	return begin->head.begin < position && position <= begin->region_end->head.begin;
}

/* Writes an `if` that holds when a computed goto leaves the region. It tests the labels inside or those outside,
 * whichever are fewer. */
static void test_destination(struct hook_writer *writer, const struct jump *jump, const struct hook_site *begin)
{
	guint inside = 0;
	VALUES_FOR_EACH (const struct c_label, label, jump->labels)
		inside += is_in_region(label->position, begin);
	bool tests_inside = 2 * inside < jump->labels->len;
	g_autoptr(GString) matches = g_string_new("0");
	VALUES_FOR_EACH (const struct c_label, label, jump->labels)
		if (is_in_region(label->position, begin) == tests_inside)
			g_string_append_printf(matches, " || tracecc_label == &&%s", label->name);
	writer_line(writer, "if (%s(%s))", tests_inside ? "!" : "", matches->str);
}

static void splice_jump(struct hook_writer *writer, const struct jump *jump)
{
	writer_move(writer, jump->statement.begin, jump->routine);
	const GPtrArray *sites = writer->source->sites;
	const struct hook_site *next = jump->next_site < sites->len ? sites->pdata[jump->next_site] : NULL;
	for (const struct hook_site *begin = next ? next->outer_region : NULL; begin; begin = begin->outer_region) {
		const struct hook_site *end = begin->region_end;
		if (!begin->traced || begin->routine != jump->routine || end->routine != jump->routine)
			continue;
		if (jump->labels)
			test_destination(writer, jump, begin);
		if (jump->labels || !is_in_region(jump->destination, begin))
			writer->dialect->close_region(writer, begin);
	}
	if (jump->destination == SIZE_MAX && jump->routine->traced)
		writer->dialect->call(writer, &step_function_exit, (struct operands){jump->routine->handle, 0, NULL});
	if (writer->text->len)
		writer->dialect->intercept(writer, jump);
}

static void splice_routine(struct hook_writer *writer, struct routine *routine)
{
	const char *description =
		describe_named(writer, (struct extent){routine->position, routine->body.end}, routine->name);
	writer_move(writer, routine->position, routine);
	routine->handle = writer_new_handle(writer);
	writer->dialect->trace_routine(writer, routine, description);
}

static void splice_scanners_edit(struct hook_writer *writer, struct edit edit)
{
	writer_move(writer, edit.range.begin, NULL);
	if (*edit.text)
		writer->dialect->statement(writer, edit.text);
	edit.text = writer_take(writer);
	edit_add(writer->edits, edit);
}

static void splice_all(struct hook_writer *writer, bool lenient)
{
	struct source_file *source = writer->source;
	VALUES_FOR_EACH (const struct edit, edit, source->edits)
		splice_scanners_edit(writer, *edit);
	POINTERS_FOR_EACH (struct routine, routine, source->routines) {
		routine->handles = 0;
		g_ptr_array_set_size(routine->inserted, 0);
		if (routine->traced)
			splice_routine(writer, routine);
	}
	POINTERS_FOR_EACH (struct hook_site, site, source->sites) {
		writer_move(writer, site->head.begin, site->routine);
		if (directive_has_trait(site->directive, POMP))
			splice_pomp(writer, site);
		else if (site->directive)
			construct_splice(writer, site, lenient);
		else if (site->traced)
			writer->dialect->rename_lock(writer, site);
	}
	VALUES_FOR_EACH (const struct jump, jump, source->jumps)
		splice_jump(writer, jump);
	writer->dialect->finish(writer);
}

static int compare_edits(const void *one, const void *other)
{
	const struct edit *a = one, *b = other;
	if (a->range.begin != b->range.begin)
		return a->range.begin < b->range.begin ? -1 : 1;
	bool a_replaces = a->range.end > a->range.begin, b_replaces = b->range.end > b->range.begin;
	return a_replaces != b_replaces ? a_replaces - b_replaces : a->rank - b->rank;
}

static GString *apply_edits(const struct hook_writer *writer, GError **error)
{
	struct source_file *source = writer->source;
	g_autoptr(GString) text = g_string_sized_new(source->text->len);
	size_t copied = 0;
	g_array_sort(writer->edits, compare_edits);
	VALUES_FOR_EACH (const struct edit, edit, writer->edits) {
		if (edit->range.begin < copied) {
			source_fail(source, edit->range.begin, error, "two changes overlap");
			return NULL;
		}
		g_string_append_len(text, source->text->str + copied, (gssize)(edit->range.begin - copied));
		writer->dialect->apply(source, edit, text);
		copied = edit->range.end;
	}
	g_string_append_len(text, source->text->str + copied, (gssize)(source->text->len - copied));
	return g_steal_pointer(&text);
}

GString *splice_rewrite(struct source_file *source, bool lenient, GError **error)
{
	g_autoptr(GArray) edits = g_array_new(false, false, sizeof(struct edit));
	g_autoptr(GString) text = g_string_new(NULL), declarations = g_string_new(NULL);
	const struct dialect *dialect = source_is_fortran(source) ? &fortran_dialect : &c_dialect;
	struct hook_writer writer = {source, dialect, edits, .declarations = declarations, .text = text};
	splice_all(&writer, lenient);
	return apply_edits(&writer, error);
}
