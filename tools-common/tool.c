#include "tools-common/tool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/system/job_environment.h"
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

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments)
{
	char *text;
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	tool_say_text(text ? text : "out of memory.");
	free(text);
}

void tool_say(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

void tool_say_on_first_rank(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	if (job_environment_read().rank == 0)
		say(format, arguments);
	va_end(arguments);
}

void tool_exit(int status, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	exit(status);
}
