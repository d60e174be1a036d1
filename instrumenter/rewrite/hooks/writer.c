#include "instrumenter/rewrite/hooks/writer.h"

unsigned writer_operand_slot(enum operand operand, struct operands operands)
{
	return operands.slot +
	       (operand == OPERAND_NEW_TASK || operand == OPERAND_SET_NEW_TASK ? SLOT_NEW_TASK : SLOT_OLD_TASK);
}

char *writer_spell_operands(const struct hook_step *step, struct operands operands,
                            char *(*spell)(enum operand, struct operands))
{
	GString *list = g_string_new(NULL);
	for (size_t i = 0; step->operands[i]; i++) {
		g_autofree char *operand = spell(step->operands[i], operands);
		g_string_append_printf(list, "%s%s", i ? ", " : "", operand);
	}
	return g_string_free(list, false);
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

char *writer_take(struct hook_writer *writer)
{
	char *text = g_strdup(writer->text->str);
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
static gboolean decode_letter(const GMatchInfo *match, GString *result, void *unused)
{
	(void)unused;
	g_autofree char *digits = g_match_info_fetch(match, 1);
	g_string_append_unichar(result, (gunichar)strtoul(digits, NULL, 16));
	return false;
}

static char *decode_letters(const char *text)
{
	if (!strstr(text, "\\U00"))
		return g_strdup(text);
	g_autoptr(GRegex) letter = g_regex_new("\\\\U(00[[:xdigit:]]{6})", G_REGEX_RAW, 0, NULL);
	return g_regex_replace_eval(letter, text, -1, 0, 0, decode_letter, NULL, NULL);
}

char *writer_describe(const struct source_file *source, const char *type, struct extent range, const char *fields)
{
	struct file_line first = source_place(source, range.begin), last = source_place(source, range.end);
	g_autofree char *first_file = mapped_file(source, first), *last_file = mapped_file(source, last);
	g_autofree char *names = decode_letters(fields);
	g_autofree char *text = g_strdup_printf("*regionType=%s*sscl=%s:%u:%u*escl=%s:%u:%u*%s*", type, first_file,
	                                        first.line, first.line, last_file, last.line, last.line, names);
	return g_strdup_printf("%zu%s", strlen(text), text);
}
