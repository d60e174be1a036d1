/* fortran_writer.c: how Fortran spells the inserted code.
 * Everything inserted is Fortran 90. Each procedure declares its own handles and variables, after its last USE or
 * IMPLICIT statement, so no module or include file is needed. */
#include "instrumenter/rewrite/hooks/writer.h"

enum { MARGIN = 6, FREE_FORM_PIECE = 64, HIGHEST_LABEL = 99999 };

/* Notes that the current routine must declare a hook or a variable. Returns the name. */
static const char *use(struct hook_writer *writer, const char *name)
{
	if (!g_ptr_array_find(writer->routine->inserted, name, NULL))
		g_ptr_array_add(writer->routine->inserted, (void *)name);
	return name;
}

/* Only the variables that are used are declared, since the compiler warns of the others. */
static void note_variables(struct hook_writer *writer, const char *text)
{
	while (writer->routine && (text = strstr(text, VARIABLE_PREFIX)))
		if (g_ascii_isdigit(*(text += strlen(VARIABLE_PREFIX))))
			use(writer, site_variable((unsigned)strtoul(text, NULL, 10)));
}

static const char *use_hook(struct hook_writer *writer, const char *hook)
{
	return use(writer, intern_format("%s%s", hook, writer->source->kind.no_underscore ? "_" : ""));
}

/* In fixed form a line is filled to its last column, since a string would take up the padding. */
static void write_continued(struct hook_writer *writer, const char *margin, const char *continuation, const char *text)
{
	const struct source_kind *kind = &writer->source->kind;
	size_t piece = !kind->fixed_form ? FREE_FORM_PIECE : kind->width > MARGIN ? kind->width - MARGIN : SIZE_MAX;
	g_autoptr(GString) lines = g_string_new(margin);
	note_variables(writer, text);
	for (size_t left = strlen(text); left > piece; left -= piece, text += piece)
		g_string_append_printf(lines, "%.*s%s\n%s", (int)piece, text, kind->fixed_form ? "" : "&",
		                       continuation);
	writer_line(writer, "%s%s", lines->str, text);
}

static void statement(struct hook_writer *writer, const char *text)
{
	write_continued(writer, "      ", "     &", text);
}

static G_GNUC_PRINTF(2, 3) void print_statement(struct hook_writer *writer, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	statement(writer, text);
}

static void write_label(struct hook_writer *writer, unsigned label)
{
	writer_line(writer, "%-5u continue", label);
}

static void directive(struct hook_writer *writer, const char *text)
{
	write_continued(writer, "!$omp ", "!$omp&", text);
}

static const char *spell_operand(enum operand operand, struct operands operands)
{
	if (operand == OPERAND_REGION)
		return intern_format("tracecc_regions(%u)", operands.handle + 1);
	if (operand == OPERAND_IGNORED)
		return "1";
	if (operand != OPERAND_DESCRIPTION)
		return writer_task_variable(operand, operands);
	g_autoptr(GString) text = g_string_new(operands.description);
	g_string_replace(text, "'", "''", 0);
	return intern_format("'%s'", g_strdelimit(text->str, "\n\r\t", ' '));
}

static void call(struct hook_writer *writer, const struct hook_step *step, struct operands operands)
{
	print_statement(writer, "call %s(%s)", use_hook(writer, step->hook),
	                writer_spell_operands(step, operands, spell_operand));
}

static void assign(struct hook_writer *writer, unsigned slot, const struct hoisted *hoisted)
{
	const char *variable = site_variable(slot);
	print_statement(writer, "%s = %s", variable, hoisted->is_condition ? "0" : hoisted->expression);
	if (hoisted->is_condition)
		print_statement(writer, "if (%s) %s = 1", hoisted->expression, variable);
}

static void open_region(struct hook_writer *writer, struct hook_site *begin)
{
	print_statement(writer, "%s = 1", site_variable(begin->slot));
	/* A pure procedure can save nothing, so there the runtime looks the region up each time. */
	if (writer->routine->restricted)
		print_statement(writer, "tracecc_regions(%u) = 0", begin->handle + 1);
}

static void close_region(struct hook_writer *writer, const struct hook_site *begin)
{
	const char *variable = site_variable(begin->slot);
	print_statement(writer, "if (%s > 0) then", variable);
	call(writer, steps_of_leaf[LEAF_REGION_END], (struct operands){begin->handle, 0, NULL});
	print_statement(writer, "%s = 0", variable);
	statement(writer, "end if");
}

static unsigned new_label(struct hook_writer *writer)
{
	do
		writer->labels++;
	while (g_hash_table_contains(writer->source->labels, GUINT_TO_POINTER(HIGHEST_LABEL - writer->labels)));
	return HIGHEST_LABEL - writer->labels;
}

/* The branch goes to an inserted label with the hooks, and from there to the original target. */
static void redirect_branch(struct hook_writer *writer, const struct jump *jump, const char *hooks)
{
	unsigned detour = new_label(writer), onward = new_label(writer);
	edit_add(writer->edits, (struct edit){jump->label_range, 0, intern_format("%u", detour), true, true});
	print_statement(writer, "goto %u", onward);
	write_label(writer, detour);
	g_string_append(writer->text, hooks);
	print_statement(writer, "goto %u", jump->target);
	write_label(writer, onward);
	writer_replace(writer, jump->statement.end, jump->statement.end, -jump->depth);
}

static void intercept(struct hook_writer *writer, const struct jump *jump)
{
	const char *hooks = writer_take(writer);
	if (jump->target) {
		redirect_branch(writer, jump, hooks);
	} else if (jump->condition_end) {
		struct extent gap = {jump->condition_end, jump->statement.begin};
		edit_add(writer->edits, (struct edit){gap, jump->depth, intern_format("then\n%s", hooks), true});
		statement(writer, "end if");
		writer_replace(writer, jump->statement.end, jump->statement.end, -jump->depth);
	} else {
		if (jump->label)
			write_label(writer, jump->label);
		g_string_append(writer->text, hooks);
		writer_replace(writer, jump->label_range.begin, jump->statement.begin, jump->depth);
	}
}

static void rename_lock(struct hook_writer *writer, const struct hook_site *site)
{
	edit_add(writer->edits, (struct edit){site->head, 0, use_hook(writer, site->lock_hook), true, true});
}

static void trace_routine(struct hook_writer *writer, struct routine *routine, const char *description)
{
	call(writer, &step_function_enter, (struct operands){routine->handle, 0, description});
	writer_replace(writer, routine->body.begin, routine->body.begin, 1);
	writer_move(writer, routine->body.end, routine);
	if (routine->end_label)
		write_label(writer, routine->end_label);
	call(writer, &step_function_exit, (struct operands){routine->handle, 0, NULL});
	writer_replace(writer, routine->body.end, routine->end_keyword, 3 * MAX_NESTING);
}

static void declare_pure(struct hook_writer *writer, const char *hook)
{
	bool begins = strstr(hook, "Begin");
	statement(writer, "interface");
	print_statement(writer, "pure subroutine %s(region%s)", hook, begins ? ", text" : "");
	statement(writer, "integer(8), intent(inout) :: region");
	if (begins)
		statement(writer, "character(*), intent(in) :: text");
	statement(writer, "end subroutine");
	statement(writer, "end interface");
}

static bool is_variable(const char *name)
{
	return g_str_has_prefix(name, VARIABLE_PREFIX) && g_ascii_isdigit(name[strlen(VARIABLE_PREFIX)]);
}

/* Threads would share a saved variable. Against a blanket SAVE there is AUTOMATIC, which is an extension, or else a
 * BLOCK around the routine's statements. */
static void declare_variables(struct hook_writer *writer, const struct routine *routine)
{
	struct source_file *source = writer->source;
	bool saved = routine->all_saved && !routine->is_main;
	bool in_block = saved && !source->kind.has_automatic && !source->kind.all_saved, automatic = saved && !in_block;
	if (in_block)
		statement(writer, "block");
	POINTERS_FOR_EACH (const char, name, routine->inserted)
		if (is_variable(name)) {
			print_statement(writer, "integer(8)%s :: %s", automatic ? ", automatic" : "", name);
			source->uses_automatic |= automatic;
		}
	if (!in_block) {
		writer_replace(writer, routine->declarations, routine->declarations, 0);
		return;
	}
	statement(writer, "continue"); /* ends the block's declarations */
	writer_replace(writer, routine->body.begin, routine->body.begin, 0);
	statement(writer, "end block");
	writer_replace(writer, routine->body.end, routine->body.end, 2 * MAX_NESTING);
}

static void declare_routine(struct hook_writer *writer, struct routine *routine)
{
	writer_move(writer, routine->declarations, routine);
	print_statement(writer, "integer(8) :: tracecc_regions(%u)%s", routine->handles + 1,
	                routine->restricted ? "" : " = 0");
	POINTERS_FOR_EACH (const char, name, routine->inserted)
		if (strstr(name, "_Test_")) {
			print_statement(writer, "%s(4), external :: %s", strstr(name, "nest") ? "integer" : "logical",
			                name);
		} else if ((routine->restricted || routine->has_concurrent_loop) &&
		           (g_str_has_prefix(name, "POMP2_Begin") || g_str_has_prefix(name, "POMP2_End"))) {
			declare_pure(writer, name);
		} else if (writer->source->needs_externals && !is_variable(name)) {
			print_statement(writer, "external :: %s", name);
		}
	writer_replace(writer, routine->declarations, routine->declarations, 0);
	declare_variables(writer, routine);
}

static void finish(struct hook_writer *writer)
{
	POINTERS_FOR_EACH (struct routine, routine, writer->source->routines)
		if (routine->inserted->len)
			declare_routine(writer, routine);
}

/* In fixed form the rest of a line must stay in its columns. */
static void restore_column(const struct source_file *source, const struct edit *edit, GString *text)
{
	const char *rest = source->text->str + edit->range.end, *line = rest;
	while (line > source->text->str && line[-1] != '\n')
		line--;
	size_t column = (size_t)(rest - line);
	const char *tab = memchr(line, '\t', MIN(column, MARGIN));
	if (tab)
		column = MARGIN + (size_t)(rest - tab - 1) - (g_ascii_isdigit(tab[1]) && rest > tab + 1);
	g_string_append_printf(text, "%-*s", (int)column, edit->joins_after ? "     &" : "");
}

/* Within a statement, free form takes the text in place and fixed form on a continuation line. */
static void apply(struct source_file *source, const struct edit *edit, GString *text)
{
	bool fixed = source->kind.fixed_form;
	g_string_append_printf(text, "%s%s", !edit->joins_before ? "\n" : fixed ? "\n     &" : " ", edit->text);
	source->has_longer_lines |= edit->joins_before && !fixed;
	if (edit->joins_after)
		g_string_append_c(text, fixed ? '\n' : ' ');
	if (fixed || !edit->joins_after)
		place_print_marker(source_place(source, edit->range.end), text);
	if (fixed)
		restore_column(source, edit, text);
}

const struct dialect fortran_dialect = {
	.call = call,
	.statement = statement,
	.directive = directive,
	.group_begin = "continue", /* a construct that starts with BLOCK would end with that block */
	.assign = assign,
	.open_region = open_region,
	.close_region = close_region,
	.intercept = intercept,
	.rename_lock = rename_lock,
	.trace_routine = trace_routine,
	.finish = finish,
	.apply = apply,
};
