#include "tools-common/tool.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

const char *tool_name = "tracecc";

void tool_say_text(const char *text)
{
	/* One write for the line, so that the lines of several ranks do not mix. */
	char *line = NULL;
	size_t size;
	FILE *buffer = open_memstream(&line, &size), *file = buffer ? buffer : stderr;
	fprintf(file, "%s: ", tool_name);
	text_write_plain(file, text);
	fputc('\n', file);
	if (buffer && fclose(buffer) == 0 && line)
		fputs(line, stderr);
	free(line);
}

void tool_say(const char *format, ...)
{
	char *text;
	va_list arguments;
	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	tool_say_text(text ? text : "out of memory.");
	free(text);
}
