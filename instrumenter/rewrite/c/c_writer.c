/* c_writer.c: how C and C++ spell the inserted code.
 * Handles are reached through a function, so that no data-sharing clause has to name them. Hooks are declared under
 * names of our own, so that they cannot conflict with a declaration of the user's. */
#include "instrumenter/rewrite/hooks/writer.h"

#define HELPER "static __inline__ __attribute__((__artificial__, __no_instrument_function__, __nothrow__, __unused__))"

static void declare_hook(struct hook_writer *writer, const char *result, const char *hook, const char *parameters)
{
	const char *line = intern_format("extern %s tracecc_hook_%s(%s) __asm__(\"%s\") __attribute__((__nothrow__, "
	                                 "__visibility__(\"default\")));\n",
	                                 result, hook, *parameters ? parameters : "void", hook);
	if (!strstr(writer->declarations->str, line))
		g_string_append(writer->declarations, line);
}

static const char *spell_type(enum operand operand, struct operands operands)
{
	static const char *const types[] = {
		[OPERAND_REGION] = "void **",      [OPERAND_DESCRIPTION] = "const char *",
		[OPERAND_IGNORED] = "int",         [OPERAND_OLD_TASK] = "long",
		[OPERAND_NEW_TASK] = "long",       [OPERAND_SET_OLD_TASK] = "long *",
		[OPERAND_SET_NEW_TASK] = "long *",
	};
	(void)operands;
	return types[operand];
}

static void declare_step(struct hook_writer *writer, const struct hook_step *step)
{
	declare_hook(writer, "void", step->hook, writer_spell_operands(step, (struct operands){0}, spell_type));
}

static const char *quote(const char *text)
{
	g_autofree char *escaped = g_strescape(text, NULL);
	g_autoptr(GString) literal = g_string_new(escaped);
	g_string_replace(literal, "?", "\\?", 0);
	return intern_format("\"%s\"", literal->str);
}

static const char *spell_operand(enum operand operand, struct operands operands)
{
	const char *task = writer_task_variable(operand, operands);
	switch (operand) {
	case OPERAND_REGION:
		return intern_format("tracecc_region(%u)", operands.handle);
	case OPERAND_DESCRIPTION:
		return quote(operands.description);
	case OPERAND_IGNORED:
		return "1";
	default:
		return operand == OPERAND_OLD_TASK || operand == OPERAND_NEW_TASK ? task : intern_format("&%s", task);
	}
}

static void call(struct hook_writer *writer, const struct hook_step *step, struct operands operands)
{
	declare_step(writer, step);
	writer_line(writer, "tracecc_hook_%s(%s);", step->hook, writer_spell_operands(step, operands, spell_operand));
}

static void statement(struct hook_writer *writer, const char *text)
{
	writer_line(writer, "%s", text);
}

static void directive(struct hook_writer *writer, const char *text)
{
	writer_line(writer, "#pragma omp %s", text);
}

/* C90 has no declarations after statements, but __extension__ allows them. */
static void declare(struct hook_writer *writer, unsigned slot)
{
	writer_line(writer, "__extension__ long %s;", site_variable(slot));
}

static void assign(struct hook_writer *writer, unsigned slot, const struct hoisted *hoisted)
{
	writer_line(writer, "long %s = (%s)%s;", site_variable(slot), hoisted->expression,
	            hoisted->is_condition ? " ? 1 : 0" : "");
}

/* The innermost block that holds the whole region and that no jump enters; NULL if the region spans functions. */
static struct c_block *find_guard_block(const struct hook_site *begin)
{
	struct c_block *block = begin->routine == begin->region_end->routine ? begin->block : NULL;
	while (block && block->parent && (block->entered || block->inside.end < begin->region_end->head.begin))
		block = block->parent;
	return block && block->inside.end >= begin->region_end->head.begin ? block : NULL;
}

/* A guard holds the handle of an open region, and closes the region when control leaves the guard's block. */
static const char *guard_name(const struct c_block *block, unsigned slot)
{
	return intern_format("tracecc_guard_%u_%u", block->number, slot);
}

static void open_region(struct hook_writer *writer, struct hook_site *begin)
{
	struct c_block *block = begin->guard_block = find_guard_block(begin);
	if (!block)
		return;
	writer->source->uses_cleanup = true;
	block->first_guard = block->end_guard ? MIN(block->first_guard, begin->slot) : begin->slot;
	block->end_guard = MAX(block->end_guard, begin->slot + 1);
	const char *guard = guard_name(block, begin->slot);
	writer_line(writer, "tracecc_close(&%s); %s = tracecc_region(%u);", guard, guard, begin->handle);
}

static void close_region(struct hook_writer *writer, const struct hook_site *begin)
{
	if (begin->guard_block)
		writer_line(writer, "tracecc_close(&%s);", guard_name(begin->guard_block, begin->slot));
	else
		call(writer, steps_of_leaf[LEAF_REGION_END], (struct operands){begin->handle, 0, NULL});
}

static void intercept(struct hook_writer *writer, const struct jump *jump)
{
	if (jump->labels) {
		g_string_prepend(writer->text, ");\n");
		statement(writer, "goto *tracecc_label");
		writer_replace(writer, jump->address.end, jump->address.end, -jump->depth);
		statement(writer, "{ const void *tracecc_label = (");
	} else {
		g_string_prepend(writer->text, "{\n");
	}
	writer_replace(writer, jump->statement.begin, jump->labels ? jump->address.begin : jump->statement.begin,
	               jump->depth);
	statement(writer, "}");
	writer_replace(writer, jump->statement.end, jump->statement.end, -jump->depth);
}

static void rename_lock(struct hook_writer *writer, const struct hook_site *site)
{
	declare_hook(writer, strstr(site->lock_hook, "Test") ? "int" : "void", site->lock_hook, "void *");
	writer_line(writer, "tracecc_hook_%s", site->lock_hook);
	writer_replace(writer, site->head.begin, site->head.end, site->depth);
}

static void trace_routine(struct hook_writer *writer, struct routine *routine, const char *description)
{
	writer->source->uses_cleanup = true;
	declare_step(writer, &step_function_enter);
	declare_step(writer, &step_function_exit);
	writer_line(writer,
	            "void **tracecc_function __attribute__((__cleanup__(tracecc_leave), __unused__)) = "
	            "tracecc_enter(tracecc_region(%u), %s);",
	            routine->handle, quote(description));
	/* GCC crashes on a block that has both a clean-up and this directive. */
	const char *body = writer->source->text->str + routine->body.begin;
	bool allocates = g_strstr_len(body, (gssize)(routine->body.end - routine->body.begin), "#pragma omp allocate");
	if (allocates)
		statement(writer, "{");
	writer_replace(writer, routine->body.begin, routine->body.begin, 0);
	if (allocates) {
		statement(writer, "}");
		writer_replace(writer, routine->body.end, routine->body.end, 3 * MAX_NESTING);
	}
}

static void declare_guards(struct hook_writer *writer, const struct c_block *block)
{
	writer_move(writer, block->inside.begin, NULL);
	for (unsigned slot = block->first_guard; slot < block->end_guard; slot++)
		writer_line(writer, "void **%s __attribute__((__cleanup__(tracecc_close))) = tracecc_region(-1);",
		            guard_name(block, slot));
	writer_replace(writer, block->inside.begin, block->inside.begin, block->depth);
}

/* The first line marker names the source for the debugger, and a second may name the working folder. */
static size_t prologue_position(const struct source_file *source)
{
	const char *text = source->text->str, *second = text + strcspn(text, "\n") + 1;
	g_autofree char *line = g_strndup(second, strcspn(second, "\n"));
	return (size_t)(second - text) + (*line == '#' && g_str_has_suffix(line, "//\"") ? strlen(line) + 1 : 0);
}

/* In a unit of a C++ module, only its global fragment can have the prologue. Returns the prologue's position there,
 * or 0 for another source. */
static size_t open_global_fragment(struct hook_writer *writer)
{
	const struct source_file *source = writer->source;
	g_autoptr(GRegex) declaration = g_regex_new("^ *(?:export +)?((?:__preprocessed_)?module)( +\\w[\\w.: ]*)? *;",
	                                            G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	if (source->kind.language != LANGUAGE_CXX || !g_regex_match(declaration, source->text->str, 0, &match))
		return 0;
	g_autofree char *keyword = g_match_info_fetch(match, 1), *name = g_match_info_fetch(match, 2);
	int end = 0;
	g_match_info_fetch_pos(match, 0, NULL, &end);
	if (!name || !*name)
		return (size_t)end;
	g_string_append_printf(writer->text, "%s;\n", keyword);
	return prologue_position(source);
}

static void finish(struct hook_writer *writer)
{
	struct source_file *source = writer->source;
	POINTERS_FOR_EACH (const struct c_block, block, source->blocks)
		if (block->end_guard)
			declare_guards(writer, block);

	declare_step(writer, steps_of_leaf[LEAF_REGION_END]);
	size_t fragment = open_global_fragment(writer), position = fragment ?: prologue_position(source);
	writer->place = source_place(source, strcspn(source->text->str, "\n") + 1);
	writer->place.line = 1;
	writer->place.system = true;
	/* GCC 12 allows a global fragment only what it includes. */
	if (fragment)
		writer_line(writer, "# 1 \"<tracecc>\" 1 3");
	/* The handles get cache lines of their own, or the program's writes to a neighbour would stall every hook. */
	writer_line(writer, "static void *tracecc_regions[%u] __attribute__((__aligned__(128)));",
	            (writer->handles | 15) + 1);
	g_string_append(writer->text, writer->declarations->str);
	if (source->kind.weak_unwinding)
		writer_line(writer, "extern \"C\" int __gxx_personality_v0(...) __attribute__((__weak__)); static int "
		                    "(*tracecc_unwinder)(...) __attribute__((__used__)) = __gxx_personality_v0;");
	writer_line(writer, HELPER " void **tracecc_region(int i) { return i < 0 ? 0 : tracecc_regions + i; }");
	writer_line(writer, HELPER
	            " void tracecc_close(void ***guard) { if (*guard) tracecc_hook_POMP2_End(*guard); *guard = 0; }");
	if (strstr(writer->declarations->str, step_function_enter.hook)) {
		writer_line(writer,
		            HELPER " void **tracecc_enter(void **function, const char *description) "
		                   "{ tracecc_hook_tracecc_function_enter(function, description); return function; }");
		writer_line(writer, HELPER
		            " void tracecc_leave(void ***function) { tracecc_hook_tracecc_function_exit(*function); }");
	}
	if (fragment)
		g_string_append_printf(writer->text, "# 1 \"%s\" 2\n", writer->place.file);
	writer_replace(writer, position, position, 0);
}

static void apply(struct source_file *source, const struct edit *edit, GString *text)
{
	if (text->str[text->len - 1] != '\n')
		g_string_append_c(text, '\n');
	g_string_append_printf(text, "%s\n", edit->text);
	place_print_marker(source_place(source, edit->range.end), text);
}

const struct dialect c_dialect = {
	.call = call,
	.statement = statement,
	.directive = directive,
	.group_begin = "{",
	.group_end = "}",
	.declare = declare,
	.assign = assign,
	.open_region = open_region,
	.close_region = close_region,
	.intercept = intercept,
	.rename_lock = rename_lock,
	.trace_routine = trace_routine,
	.finish = finish,
	.apply = apply,
};
