#include "instrumenter/rewrite/model/place.h"

#include "tools-common/intern.h"

/* Escapes only what both a C and a Fortran compiler unescape. */
struct file_line place_in_file(const char *path, unsigned line)
{
	g_autoptr(GString) file = g_string_new(path);
	g_string_replace(file, "\\", "\\\\", 0);
	g_string_replace(file, "\"", "\\\"", 0);
	return (struct file_line){intern_text(file->str), line, false};
}

bool place_read_marker(struct file_line *place, const char *line, bool *enters)
{
	if (*line++ != '#')
		return false;
	line += strspn(line, " \t");
	line += g_str_has_prefix(line, "line") ? strlen("line") : 0;
	line += strspn(line, " \t");
	if (!g_ascii_isdigit(*line))
		return false;
	char *rest = NULL;
	place->line = (unsigned)strtoul(line, &rest, 10);
	rest += strspn(rest, " \t");
	if (*rest != '"')
		return true;
	const char *name = ++rest;
	while (*rest && *rest != '"' && *rest != '\n')
		rest += rest[0] == '\\' && rest[1] && rest[1] != '\n' ? 2 : 1;
	g_autofree char *flags = g_strndup(rest, strcspn(rest, "\n"));
	place->file = intern_span(name, rest);
	place->system = strchr(flags, '3');
	*enters = strchr(flags, '1');
	return true;
}

void place_print_marker(struct file_line place, GString *text)
{
	g_string_append_printf(text, "# %u \"%s\"%s\n", place.line, place.file, place.system ? " 3" : "");
}
