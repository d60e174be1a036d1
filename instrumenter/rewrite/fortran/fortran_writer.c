/* Everything inserted is Fortran 90. Each procedure declares its own handles and variables, after its last USE or
 * IMPLICIT statement, so no module or include file is needed. */
#include "instrumenter/rewrite/fortran/fortran_writer.h"

enum { MARGIN = 6, FREE_FORM_PIECE = 64, HIGHEST_LABEL = 99999 };

/* Notes the variables that `text` uses. Only these are declared, since the compiler warns of unused ones. */
static void note_variables(struct routine *routine, const char *text)
{
	while (routine && (text = strstr(text, VARIABLE_PREFIX))) {
		text += strlen(VARIABLE_PREFIX);
		unsigned long slot = g_ascii_isdigit(*text) ? strtoul(text, NULL, 10) : ULONG_MAX;
		if (slot > (unsigned long)(SLOT_HOISTED + MAX_HOISTED) * MAX_NESTING)
			continue;
		g_array_set_size(routine->variables, MAX(routine->variables->len, (guint)slot + 1));
		g_array_index(routine->variables, bool, slot) = true;
	}
}

/* In fixed form a line is filled to its last column, since a string would take up the padding. */
static void write_continued(struct hook_writer *writer, const char *margin, const char *continuation, const char *text)
{
	const struct source_kind *kind = &writer->source->kind;
	size_t piece = !kind->fixed_form ? FREE_FORM_PIECE : kind->width > MARGIN ? kind->width - MARGIN : SIZE_MAX;
	g_autoptr(GString) lines = g_string_new(margin);
	note_variables(writer->routine, text);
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

/* Returns the hook's name, and notes that the current routine must declare the hook. */
static const char *use_hook(struct hook_writer *writer, const char *hook)
{
	g_autofree char *spelled = g_strconcat(hook, writer->source->kind.no_underscore ? "_" : "", NULL);
	const char *name = g_intern_string(spelled);
	if (!g_ptr_array_find(writer->routine->hooks, name, NULL))
		g_ptr_array_add(writer->routine->hooks, (void *)name);
	return name;
}

static char *spell_operand(enum operand operand, struct operands operands)
{
	if (operand == OPERAND_REGION)
		return g_strdup_printf("tracecc_regions(%u)", operands.handle + 1);
	if (operand == OPERAND_IGNORED)
		return g_strdup("1");
	if (operand != OPERAND_DESCRIPTION)
		return site_variable(writer_operand_slot(operand, operands));
	g_autoptr(GString) text = g_string_new(operands.description);
	g_string_replace(text, "'", "''", 0);
	return g_strdup_printf("'%s'", g_strdelimit(text->str, "\n\r\t", ' '));
}

static void call(struct hook_writer *writer, const struct hook_step *step, struct operands operands)
{
	g_autofree char *arguments = writer_spell_operands(step, operands, spell_operand);
	print_statement(writer, "call %s(%s)", use_hook(writer, step->hook), arguments);
}

static void assign(struct hook_writer *writer, unsigned slot, const struct hoisted *hoisted)
{
	g_autofree char *variable = site_variable(slot);
	print_statement(writer, "%s = %s", variable, hoisted->is_condition ? "0" : hoisted->expression);
	if (hoisted->is_condition)
		print_statement(writer, "if (%s) %s = 1", hoisted->expression, variable);
}

static void open_region(struct hook_writer *writer, struct hook_site *begin)
{
	g_autofree char *variable = site_variable(begin->slot);
	print_statement(writer, "%s = 1", variable);
	/* A pure procedure can save nothing, so there the runtime looks the region up each time. */
	if (writer->routine->restricted)
		print_statement(writer, "tracecc_regions(%u) = 0", begin->handle + 1);
}

static void close_region(struct hook_writer *writer, const struct hook_site *begin)
{
	g_autofree char *variable = site_variable(begin->slot);
	print_statement(writer, "if (%s > 0) then", variable);
	call(writer, steps_of_leaf[LEAF_REGION_END], (struct operands){begin->handle, 0, NULL});
	print_statement(writer, "%s = 0", variable);
	statement(writer, "end if");
}

static void replace_words(struct hook_writer *writer, struct extent range, const char *words)
{
	edit_add(writer->edits, (struct edit){range, 0, g_strdup(words), true, true});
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
	g_autofree char *label = g_strdup_printf("%u", detour);
	replace_words(writer, jump->label_range, label);
	print_statement(writer, "goto %u", onward);
	write_label(writer, detour);
	g_string_append(writer->text, hooks);
	print_statement(writer, "goto %u", jump->target);
	write_label(writer, onward);
	writer_replace(writer, jump->statement.end, jump->statement.end, -jump->depth);
}

static void intercept(struct hook_writer *writer, const struct jump *jump)
{
	g_autofree char *hooks = writer_take(writer);
	if (jump->target) {
		redirect_branch(writer, jump, hooks);
	} else if (jump->condition_end) {
		struct extent gap = {jump->condition_end, jump->statement.begin};
		edit_add(writer->edits, (struct edit){gap, jump->depth, g_strconcat("then\n", hooks, NULL), true});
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
	replace_words(writer, site->head, use_hook(writer, site->lock_hook));
}

static void leave_routine(struct hook_writer *writer)
{
	call(writer, &step_function_exit, (struct operands){writer->routine->handle, 0, NULL});
}

static void trace_routine(struct hook_writer *writer, struct routine *routine, const char *description)
{
	call(writer, &step_function_enter, (struct operands){routine->handle, 0, description});
	writer_replace(writer, routine->body.begin, routine->body.begin, 1);
	writer_move(writer, routine->body.end, routine);
	if (routine->end_label)
		write_label(writer, routine->end_label);
	leave_routine(writer);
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

static void declare_routine(struct hook_writer *writer, struct routine *routine)
{
	writer_move(writer, routine->declarations, routine);
	print_statement(writer, "integer(8) :: tracecc_regions(%u)%s", routine->handles + 1,
	                routine->restricted ? "" : " = 0");
	/* Threads would share a saved variable. AUTOMATIC, an extension, is used only against a blanket SAVE. */
	bool automatic = routine->all_saved && routine->variables->len && !routine->is_main;
	writer->source->uses_automatic |= automatic;
	for (unsigned slot = 0; slot < routine->variables->len; slot++) {
		g_autofree char *variable = site_variable(slot);
		if (g_array_index(routine->variables, bool, slot))
			print_statement(writer, "integer(8)%s :: %s", automatic ? ", automatic" : "", variable);
	}
	POINTERS_FOR_EACH (const char, hook, routine->hooks)
		if (strstr(hook, "_Test_"))
			print_statement(writer, "%s(4), external :: %s", strstr(hook, "nest") ? "integer" : "logical",
			                hook);
		else if ((routine->restricted || routine->has_concurrent_loop) &&
		         (g_str_has_prefix(hook, "POMP2_Begin") || g_str_has_prefix(hook, "POMP2_End")))
			declare_pure(writer, hook);
		else if (writer->source->needs_externals)
			print_statement(writer, "external :: %s", hook);
	writer_replace(writer, routine->declarations, routine->declarations, 0);
}

static void finish(struct hook_writer *writer)
{
	POINTERS_FOR_EACH (struct routine, routine, writer->source->routines)
		if (routine->hooks->len)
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
	.leave_routine = leave_routine,
	.finish = finish,
	.apply = apply,
};
