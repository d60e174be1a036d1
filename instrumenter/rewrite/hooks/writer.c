#include "instrumenter/rewrite/hooks/writer.h"

#include <stdio.h>

#include "tools-common/intern.h"

const char *writer_task_variable(enum operand operand, struct operands operands)
{
	bool is_new = operand == OPERAND_NEW_TASK || operand == OPERAND_SET_NEW_TASK;
	return site_variable(operands.slot + (is_new ? SLOT_NEW_TASK : SLOT_OLD_TASK));
}

const char *writer_spell_operands(const struct hook_step *step, struct operands operands,
                                  const char *(*spell)(enum operand, struct operands))
{
	const char *list = "";
	for (size_t i = 0; step->operands[i]; i++)
		list = intern_format("%s%s%s", list, i ? ", " : "", spell(step->operands[i], operands));
	return list;
}

void writer_move(struct hook_writer *writer, size_t position, struct routine *routine)
{
	writer->place = source_place(writer->source, position);
	writer->routine = routine;
}

void writer_line(struct hook_writer *writer, const char *format, ...)
{
	place_print_marker(writer->place, writer->text);
	va_list arguments;
	va_start(arguments, format);
	g_string_append_vprintf(writer->text, format, arguments);
	va_end(arguments);
	g_string_append_c(writer->text, '\n');
}

const char *writer_take(struct hook_writer *writer)
{
	const char *text = intern_text(writer->text->str);
	g_string_truncate(writer->text, 0);
	return text;
}

void writer_replace(struct hook_writer *writer, size_t begin, size_t end, int rank)
{
	edit_add(writer->edits, (struct edit){{begin, end}, rank, writer_take(writer)});
}

unsigned writer_new_handle(struct hook_writer *writer)
{
	return source_is_fortran(writer->source) ? writer->routine->handles++ : writer->handles++;
}

static char *mapped_file(const struct source_file *source, struct file_line place)
{
	g_autofree char *file = g_strcompress(place.file);
	for (guint i = source->kind.prefix_maps->len; i-- > 0;) {
		const char *map = source->kind.prefix_maps->pdata[i], *replacement = strrchr(map, '=');
		if (replacement && strncmp(file, map, (size_t)(replacement - map)) == 0)
			return g_strconcat(replacement + 1, file + (replacement - map), NULL);
	}
	return g_strdup(file + (g_str_has_prefix(file, "./") ? 2 : 0));
}

/* GCC's preprocessor spells the letters beyond ASCII as \U000000e9. */
static void append_decoded(GString *text, const char *spelled)
{
	for (unsigned letter, length; *spelled; spelled += length)
		if (sscanf(spelled, "\\U00%6x%n", &letter, (int *)&length) == 1 && length == strlen("\\U00000000"))
			g_string_append_unichar(text, letter);
		else
			g_string_append_len(text, spelled, length = 1);
}

const char *writer_describe(const struct source_file *source, const char *type, struct extent range, const char *fields)
{
	struct file_line first = source_place(source, range.begin), last = source_place(source, range.end);
	g_autofree char *first_file = mapped_file(source, first), *last_file = mapped_file(source, last);
	g_autoptr(GString) text = g_string_new(NULL);
	g_string_printf(text, "*regionType=%s*sscl=%s:%u:%u*escl=%s:%u:%u*", type, first_file, first.line, first.line,
	                last_file, last.line, last.line);
	append_decoded(text, fields);
	return intern_format("%zu%s*", text->len + 1, text->str);
}
