#include "instrumenter/problem.h"

#include <stdio.h>

bool problem_set(GError **error, enum problem kind, const char *format, ...)
{
	if (*error)
		return false;
	va_list arguments;
	va_start(arguments, format);
	*error = g_error_new_valist(g_quark_from_static_string("tracecc"), (int)kind, format, arguments);
	va_end(arguments);
	return false;
}

void problem_say(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	fprintf(stderr, "%s: %s\n", g_get_prgname(), message);
}
