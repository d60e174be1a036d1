#include "instrumenter/rewrite/splice.h"

#include "instrumenter/rewrite/c/c_scanner.h"
#include "instrumenter/rewrite/construct.h"
#include "instrumenter/rewrite/fortran/fortran_scanner.h"
#include "instrumenter/rewrite/selection.h"

bool splice_scan(struct source *source, const struct options *options, GError **error)
{
	bool scanned = source->kind.language == LANGUAGE_FORTRAN ? fortran_scan(source, error) : c_scan(source, error);
	if (scanned)
		selection_choose_sites(source, options);
	return scanned;
}

static void close_region(struct writer *writer, const struct site *begin, GError **error)
{
	writer->dialect->close_region(writer, begin, recipe_for(LEAF_REGION_END, error));
}

static void begin_region(struct writer *writer, struct site *site, const struct step *hook)
{
	g_autofree char *fields = g_strdup_printf("userRegionName=%s*", directive_name(site->directive));
	g_autofree char *description =
		source_describe(writer->source, leaves[LEAF_REGION_BEGIN].region_type,
	                        (struct range){site->head.begin, site->region_end->head.begin}, fields);
	site->handle = writer_new_handle(writer);
	writer->dialect->open_region(writer, site);
	writer->dialect->call(writer, hook, (struct operands){site->handle, site->slot, description});
}

/* One that is not traced is still removed: the compiler would warn of it. */
static bool splice_pomp(struct writer *writer, struct site *site, GError **error)
{
	const struct step *hook = site->traced ? recipe_for(site->directive->leaves[0], error) : NULL;
	if (hook && site->region_begin == site)
		begin_region(writer, site, hook);
	else if (hook && site->region_begin)
		close_region(writer, site->region_begin, error);
	else if (hook)
		writer->dialect->call(writer, hook, (struct operands){0});
	writer_replace(writer, site->head.begin, site->head.end, site->depth);
	return !*error;
}

static bool is_in_region(size_t position, const struct site *begin)
{
	return begin->head.begin < position && position <= begin->region_end->head.begin;
}

static void splice_jump(struct writer *writer, const struct jump *jump, GError **error)
{
	writer_move(writer, jump->statement.begin, jump->routine);
	for (const struct site *begin = selection_region_at(writer->source, jump->statement.begin); begin;
	     begin = begin->outer_region) {
		const struct site *end = begin->region_end;
		bool stays = is_in_region(jump->destination, begin) || is_in_region(jump->other_destination, begin);
		if (begin->traced && !stays && begin->routine == jump->routine && end->routine == jump->routine)
			close_region(writer, begin, error);
	}
	if (jump->destination == SIZE_MAX && jump->routine->traced)
		writer->dialect->leave_routine(writer);
	if (writer->text->len)
		writer->dialect->intercept(writer, jump);
}

static void splice_routine(struct writer *writer, struct routine *routine)
{
	g_autofree char *fields = g_strdup_printf("userRegionName=%s*", routine->name);
	g_autofree char *description = source_describe(writer->source, leaves[LEAF_REGION_BEGIN].region_type,
	                                               (struct range){routine->position, routine->body.end}, fields);
	writer_move(writer, routine->position, routine);
	routine->handle = writer_new_handle(writer);
	writer->dialect->trace_routine(writer, routine, description);
}

static void splice_scanners_edit(struct writer *writer, struct edit edit)
{
	writer_move(writer, edit.range.begin, NULL);
	if (*edit.text)
		writer->dialect->statement(writer, edit.text);
	edit.text = writer_take(writer);
	edits_add(writer->edits, edit);
}

static bool splice_all(struct writer *writer, bool lenient, GError **error)
{
	struct source *source = writer->source;
	for (guint i = 0; i < source->edits->len; i++)
		splice_scanners_edit(writer, g_array_index(source->edits, struct edit, i));
	for (guint i = 0; i < source->routines->len; i++) {
		struct routine *routine = source->routines->pdata[i];
		routine->handles = 0;
		g_ptr_array_set_size(routine->hooks, 0);
		routine->restricted |= lenient && routine->may_be_pure;
		routine->traced &= !routine->restricted;
		if (routine->traced)
			splice_routine(writer, routine);
	}
	for (guint i = 0; !*error && i < source->sites->len; i++) {
		struct site *site = source->sites->pdata[i];
		writer_move(writer, site->head.begin, site->routine);
		if (site->directive && (site->directive->traits & POMP))
			splice_pomp(writer, site, error);
		else if (site->directive)
			construct_splice(writer, site, lenient, error);
		else if (site->traced)
			writer->dialect->rename_lock(writer, site);
	}
	if (*error)
		return false;
	for (guint i = 0; i < source->jumps->len; i++)
		splice_jump(writer, &g_array_index(source->jumps, struct jump, i), error);
	writer->dialect->finish(writer);
	return true;
}

static int compare_edits(const void *one, const void *other)
{
	const struct edit *a = one, *b = other;
	if (a->range.begin != b->range.begin)
		return a->range.begin < b->range.begin ? -1 : 1;
	bool a_replaces = a->range.end > a->range.begin, b_replaces = b->range.end > b->range.begin;
	return a_replaces != b_replaces ? a_replaces - b_replaces : a->rank - b->rank;
}

static GString *apply_edits(const struct writer *writer, GError **error)
{
	struct source *source = writer->source;
	g_autoptr(GString) text = g_string_sized_new(source->text->len);
	size_t copied = 0;
	g_array_sort(writer->edits, compare_edits);
	for (guint i = 0; i < writer->edits->len; i++) {
		const struct edit *edit = &g_array_index(writer->edits, struct edit, i);
		if (edit->range.begin < copied) {
			source_complain(source, edit->range.begin, error, "two changes overlap");
			return NULL;
		}
		g_string_append_len(text, source->text->str + copied, (gssize)(edit->range.begin - copied));
		writer->dialect->apply(source, edit, text);
		copied = edit->range.end;
	}
	g_string_append_len(text, source->text->str + copied, (gssize)(source->text->len - copied));
	return g_steal_pointer(&text);
}

GString *splice_rewrite(struct source *source, bool lenient, GError **error)
{
	g_autoptr(GArray) edits = edits_new();
	g_autoptr(GPtrArray) hooks = g_ptr_array_new();
	g_autoptr(GString) text = g_string_new(NULL);
	const struct dialect *dialect = source->kind.language == LANGUAGE_FORTRAN ? &fortran_dialect : &c_dialect;
	struct writer writer = {source, dialect, edits, .hooks = hooks, .text = text};
	return splice_all(&writer, lenient, error) ? apply_edits(&writer, error) : NULL;
}
