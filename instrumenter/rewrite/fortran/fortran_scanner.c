/* fortran_scanner.c: finds the program units, constructs and jumps of Fortran. */
#include "instrumenter/rewrite/fortran/fortran_body.h"
#include "instrumenter/rewrite/fortran/fortran_syntax.h"

enum program_unit_kind { UNIT_MODULE, UNIT_BLOCK_DATA, UNIT_PROCEDURE, UNIT_INTERFACE };

struct program_unit {
	enum program_unit_kind kind;
	const char *prefix;      /* qualifies the names within the unit */
	struct routine *routine; /* NULL if it has no code */
	struct fortran_body *body;
	bool contains, in_type, executing;
	guint first_site;
	size_t lead_in; /* of the directives that apply to the coming statement and are not in the table; or 0 */
};

struct fortran_scanner {
	struct source_file *source;
	GArray *units;
	GError **error;
};

static struct program_unit *current(const struct fortran_scanner *scanner)
{
	return scanner->units->len ? &g_array_index(scanner->units, struct program_unit, scanner->units->len - 1)
	                           : NULL;
}

/* The unit's name is at the start of `text`. */
static struct program_unit *open_unit(struct fortran_scanner *scanner, enum program_unit_kind kind, const char *text,
                                      size_t begin, size_t declarations)
{
	struct source_file *source = scanner->source;
	const struct program_unit *outer = current(scanner);
	const char *name = intern_span(text, fortran_skip_name(text));
	g_autofree char *qualified = g_strconcat(outer ? outer->prefix : "", name, NULL);
	struct program_unit unit = {kind, intern_format("%s::", qualified), .first_site = source->sites->len};
	if (kind == UNIT_PROCEDURE && !(outer && outer->kind == UNIT_INTERFACE)) {
		unit.routine = source_add_routine(source, g_steal_pointer(&qualified), name, begin);
		unit.routine->declarations = declarations;
		unit.routine->all_saved = source->kind.all_saved;
		unit.routine->uses.begin = source->called_names->len;
		unit.routine->device = outer && outer->routine && outer->routine->device;
		unit.body = fortran_body_new(source, unit.routine, scanner->error);
	}
	if (scanner->units->len > MAX_NESTING)
		source_fail(source, begin, scanner->error, "program units nest too deep");
	g_array_append_val(scanner->units, unit);
	return current(scanner);
}

static struct program_unit *open_unnamed_program(struct fortran_scanner *scanner, size_t position)
{
	struct program_unit *unit = open_unit(scanner, UNIT_PROCEDURE, "main", position, position);
	unit->routine->is_main = true;
	return unit;
}

/* Moves `position` back over the comment lines, such as !GCC$ unroll, that belong to the statement there. */
static size_t include_annotations(const struct source_file *source, size_t position)
{
	const char *text = source->text->str;
	for (;;) {
		const char *end = memrchr(text, '\n', position),
			   *before = end ? memrchr(text, '\n', (size_t)(end - text)) : NULL;
		g_autofree char *line = before ? g_strndup(before + 1, (size_t)(end - before - 1)) : NULL;
		if (!line || !strchr(line, '$') || text + position > end + 1 + strspn(end + 1, " \t") ||
		    !g_regex_match_simple("^\\s*[!c*](gcc\\$\\s*(unroll|ivdep|(no)?vector)|\\$omp\\s+simd|\\$acc(?!\\s+"
		                          "(routine|declare)))",
		                          line, G_REGEX_CASELESS | G_REGEX_RAW, 0))
			return position;
		position = (size_t)(before + 1 - text);
	}
}

static void begin_executing(const struct fortran_scanner *scanner, struct program_unit *unit, size_t position)
{
	const GPtrArray *sites = scanner->source->sites;
	if (unit->routine && !unit->executing) {
		unit->routine->body.begin = include_annotations(scanner->source, unit->lead_in ?: position);
		for (guint i = unit->first_site; i < sites->len; i++) {
			const struct hook_site *site = sites->pdata[i];
			if (site->routine && site->directive)
				unit->routine->body.begin = MIN(unit->routine->body.begin, site->head.begin);
		}
	}
	unit->executing = true;
}

static void end_executing(struct fortran_scanner *scanner, struct program_unit *unit, const struct statement *last)
{
	if (!unit->body)
		return;
	size_t position = last ? last->range.begin : scanner->source->text->len;
	begin_executing(scanner, unit, position);
	unit->routine->body.end = position;
	unit->routine->uses.end = scanner->source->called_names->len;
	fortran_body_finish(g_steal_pointer(&unit->body), last);
}

static void close_unit(struct fortran_scanner *scanner, const struct statement *last)
{
	end_executing(scanner, current(scanner), last);
	g_array_set_size(scanner->units, scanner->units->len - 1);
}

static bool is_name(const char *text)
{
	return text && *text && !*fortran_skip_name(text);
}

/* Returns whether the statement begins a unit. */
static bool scan_heading(struct fortran_scanner *scanner, const struct statement *statement)
{
	const struct program_unit *outer = current(scanner);
	const char *text = statement->text->str, *name = NULL;
	enum program_unit_kind kind = UNIT_PROCEDURE;
	bool pure = false;
	if (outer) {
		bool separate = outer->kind != UNIT_INTERFACE && is_name(fortran_after(text, "moduleprocedure"));
		name = separate ? fortran_after(text, "moduleprocedure") : fortran_procedure_name(text, &pure);
	} else if (is_name(name = fortran_after(text, "module")) || (name = fortran_after(text, "submodule("))) {
		kind = UNIT_MODULE;
	} else if ((name = fortran_after(text, "blockdata"))) {
		kind = UNIT_BLOCK_DATA;
	} else {
		name = fortran_after(text, "program") ?: fortran_procedure_name(text, &pure);
	}
	if (!name)
		return false;
	struct routine *routine = open_unit(scanner, kind, name, statement->range.begin, statement->range.end)->routine;
	if (routine) {
		GHashTable *known = scanner->source->kind.pure;
		routine->restricted =
			pure || (known && g_hash_table_contains(known, GSIZE_TO_POINTER(routine->position)));
		routine->is_main = !outer && fortran_after(text, "program");
		routine->may_be_pure = fortran_after(text, "moduleprocedure");
	}
	return true;
}

static bool ends_unit(const struct program_unit *unit, const char *text)
{
	const char *rest = fortran_after(text, "end");
	if (!rest || unit->kind == UNIT_INTERFACE)
		return rest && fortran_after(rest, "interface");
	return !*rest || unit->kind == UNIT_BLOCK_DATA
	               ? !*rest || fortran_after(rest, "blockdata")
	               : fortran_after(rest, "program module submodule subroutine function procedure") != NULL;
}

/* No call can stand among declarations, so a pomp directive there takes effect after them. */
static void postpone_sites(const struct fortran_scanner *scanner, const struct program_unit *unit, size_t position)
{
	for (guint i = unit->first_site; i < scanner->source->sites->len; i++) {
		struct hook_site *site = scanner->source->sites->pdata[i];
		site->head = site->tail = (struct extent){position, position};
	}
}

static void scan_specification(struct fortran_scanner *scanner, struct program_unit *unit,
                               const struct statement *statement)
{
	const char *text = statement->text->str;
	unit->lead_in = 0;
	if (fortran_after(text, "implicitnone(") && strstr(text, "external"))
		scanner->source->needs_externals = true;
	if (!unit->routine)
		return;
	unit->routine->hookless |= fortran_after(text, "entry") != NULL;
	if (unit->executing)
		return;
	if (fortran_after(text, "use import implicit"))
		unit->routine->declarations = statement->range.end;
	unit->routine->all_saved |= g_str_equal(text, "save");
}

static bool opens_type(const char *text)
{
	const char *rest = fortran_after(text, "type");
	return rest && *rest != '(' && !fortran_after(rest, "is(") && !strpbrk(rest, "*\"");
}

static void scan_code(struct fortran_scanner *scanner, const struct statement *statement)
{
	const char *text = statement->text->str;
	bool has_no_keyword = fortran_is_assignment(text) || fortran_skip_construct_name(text) > text;
	struct program_unit *unit = current(scanner);
	if (!has_no_keyword && (!unit || unit->contains || unit->kind == UNIT_INTERFACE) &&
	    scan_heading(scanner, statement))
		return;
	if (!unit)
		unit = open_unnamed_program(scanner, statement->range.begin);
	if (has_no_keyword) {
		if (statement->label || !fortran_may_define_function(text))
			begin_executing(scanner, unit, statement->range.begin);
	} else if (ends_unit(unit, text)) {
		close_unit(scanner, statement);
		return;
	} else if (g_str_equal(text, "contains") && !unit->in_type) {
		unit->contains = true;
		end_executing(scanner, unit, statement);
	} else if (fortran_after(text, "interface abstractinterface")) {
		open_unit(scanner, UNIT_INTERFACE, "", statement->range.begin, 0);
		return;
	} else if (fortran_is_specification(text)) {
		unit->in_type = opens_type(text) || (unit->in_type && !fortran_after(text, "endtype"));
		scan_specification(scanner, unit, statement);
		if (unit->routine && !unit->executing)
			postpone_sites(scanner, unit, statement->range.end);
		return;
	} else if (unit->body && !fortran_after(text, "contains")) {
		begin_executing(scanner, unit, statement->range.begin);
	}
	if (unit->body)
		fortran_body_add_statement(unit->body, statement);
}

static bool names_no_variable(const struct directive *directive)
{
	return directive->clauses->len == (directive_clause(directive, "device_type") ? 1 : 0);
}

/* No hook may come between such a directive and what it applies to. */
static void scan_other_directive(struct fortran_scanner *scanner, const struct statement *statement)
{
	struct program_unit *unit = current(scanner);
	if (!unit || !unit->body || statement->kind != STATEMENT_OMP)
		return;
	if (directive_ends_transformation(statement->text->str))
		fortran_body_end_transformation(unit->body, statement);
	else if (!unit->lead_in && directive_takes_next_statement(statement->text->str))
		unit->lead_in = statement->range.begin;
}

static void scan_directive(struct fortran_scanner *scanner, const struct statement *statement)
{
	size_t position = statement->range.begin;
	const char *text = statement->text->str;
	struct directive *directive =
		statement->kind == STATEMENT_ACC
			? source_parse_openacc(scanner->source, position, text)
			: source_parse_directive(scanner->source, position, text, statement->kind == STATEMENT_POMP);
	if (!directive) {
		scan_other_directive(scanner, statement);
		return;
	}
	bool declares = directive->shape == SHAPE_DECLARATION;
	struct program_unit *unit = current(scanner);
	if (!unit && !declares)
		unit = open_unnamed_program(scanner, statement->range.begin);
	if (declares || !unit->body) {
		if (unit && unit->routine && directive->leaves[0] == LEAF_DECLARE_TARGET)
			unit->routine->device |= names_no_variable(directive);
		if (unit && unit->routine && directive->leaves[0] == LEAF_ACC_ROUTINE)
			unit->routine->device |= !directive_name(directive);
		source_add_site(scanner->source, directive, statement->range, NULL, NULL);
		return;
	}
	if (!(directive->traits & POMP))
		begin_executing(scanner, unit, statement->range.begin);
	fortran_body_add_directive(unit->body, statement, directive);
}

bool fortran_scanner_run(struct source_file *source, GError **error)
{
	g_autoptr(GPtrArray) statements = statement_read_all(source);
	g_autoptr(GArray) units = g_array_new(false, false, sizeof(struct program_unit));
	struct fortran_scanner scanner = {source, units, error};
	POINTERS_FOR_EACH (const struct statement, statement, statements) {
		source->has_device_code |=
			statement->kind == STATEMENT_ACC ||
			(statement->kind == STATEMENT_OMP && strcasestr(statement->text->str, "target"));
		g_hash_table_add(source->labels, GUINT_TO_POINTER(statement->label));
	}
	for (guint i = 0; i < statements->len && !*error; i++) {
		const struct statement *statement = statements->pdata[i];
		if (statement->kind != STATEMENT_CODE)
			scan_directive(&scanner, statement);
		else if (statement->text->len)
			scan_code(&scanner, statement);
	}
	if (units->len)
		source_fail(source, source->text->len - 1, error, "a program unit has no END");
	while (units->len)
		close_unit(&scanner, NULL);
	return !*error;
}
