#include "tools-common/intern.h"

#include <glib.h>

const char *intern_text(const char *text)
{
	static GMutex mutex;
	static GStringChunk *texts;
	if (!text)
		return NULL;
	g_mutex_lock(&mutex);
	if (!texts)
		texts = g_string_chunk_new(1 << 16);
	text = g_string_chunk_insert_const(texts, text);
	g_mutex_unlock(&mutex);
	return text;
}

const char *intern_format(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return intern_text(text);
}
