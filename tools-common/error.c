#include "tools-common/error.h"

bool error_set(GError **error, int code, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	if (error && !*error)
		*error = g_error_new_valist(g_quark_from_static_string("tracecc"), code, format, arguments);
	va_end(arguments);
	return false;
}
