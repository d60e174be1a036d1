#include "instrumenter/rewrite/writer.h"

const struct step function_enter = {STEP_CALL, "tracecc_function_enter", {OPERAND_REGION, OPERAND_DESCRIPTION}};
const struct step function_exit = {STEP_CALL, "tracecc_function_exit", {OPERAND_REGION}};

unsigned operand_slot(enum operand operand, struct operands operands)
{
	return operands.slot +
	       (operand == OPERAND_NEW_TASK || operand == OPERAND_SET_NEW_TASK ? SLOT_NEW_TASK : SLOT_OLD_TASK);
}

char *step_spell_operands(const struct step *step, struct operands operands,
                          char *(*spell)(enum operand, struct operands))
{
	GString *list = g_string_new(NULL);
	for (size_t i = 0; step->operands[i]; i++) {
		g_autofree char *operand = spell(step->operands[i], operands);
		g_string_append_printf(list, "%s%s", i ? ", " : "", operand);
	}
	return g_string_free(list, false);
}

void writer_move(struct writer *writer, size_t position, struct routine *routine)
{
	writer->place = source_place(writer->source, position);
	writer->routine = routine;
}

void writer_line(struct writer *writer, const char *format, ...)
{
	place_print_marker(writer->place, writer->text);
	va_list arguments;
	va_start(arguments, format);
	g_string_append_vprintf(writer->text, format, arguments);
	va_end(arguments);
	g_string_append_c(writer->text, '\n');
}

char *writer_take(struct writer *writer)
{
	char *text = g_strdup(writer->text->str);
	g_string_truncate(writer->text, 0);
	return text;
}

void writer_replace(struct writer *writer, size_t begin, size_t end, int rank)
{
	edits_add(writer->edits, (struct edit){{begin, end}, rank, writer_take(writer), false, false});
}

unsigned writer_new_handle(struct writer *writer)
{
	return writer->source->kind.language == LANGUAGE_FORTRAN ? writer->routine->handles++ : writer->handles++;
}
