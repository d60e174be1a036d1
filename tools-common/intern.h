/* intern.h: texts that last until the process ends. Equal texts have the same address. */
#ifndef TOOLS_COMMON_INTERN_H
#define TOOLS_COMMON_INTERN_H

/* NULL stays NULL. GLib's g_intern_string does the same, in memory that grows with the square of their number. */
const char *intern_text(const char *text);
const char *intern_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

static inline const char *intern_span(const char *begin, const char *end)
{
	return intern_format("%.*s", (int)(end - begin), begin);
}

#endif
