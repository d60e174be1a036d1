#include "instrumenter/rewrite/writer.h"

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
