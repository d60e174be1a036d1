#include "tracerun/message.h"

#include <stdio.h>

#include "base/system/job_environment.h"

static void write_line(const char *format, va_list arguments)
{
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	for (char *c = g_strchomp(text); *c; c++)
		if (g_ascii_iscntrl(*c))
			*c = ' ';
	fprintf(stderr, "tracerun: %s\n", text);
}

void message_error(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	write_line(format, arguments);
	va_end(arguments);
}

void message_note(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	if (job_environment_read().rank == 0)
		write_line(format, arguments);
	va_end(arguments);
}

bool message_fail(GError **error, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(g_quark_from_static_string("tracerun"), 0, format, arguments));
	va_end(arguments);
	return false;
}
