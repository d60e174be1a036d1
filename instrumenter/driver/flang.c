#include "instrumenter/driver/flang.h"

#define BY_LINES (G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS)

static char *replace(const char *text, const char *pattern, GRegexEvalCallback write, void *context)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, BY_LINES, 0, NULL);
	return g_regex_replace_eval(regex, text, -1, 0, 0, write, context, NULL);
}

bool flang_obeys_lines_in(const char *text)
{
	return g_regex_match_simple("^[ \t]*#[ \t]*(if|include|define)", text, BY_LINES, 0);
}

static gboolean hide_line(const GMatchInfo *match, GString *text, void *context)
{
	GPtrArray *lines = context;
	g_string_append_printf(text, "!dir$ pomp%u", lines->len);
	g_ptr_array_add(lines, g_match_info_fetch(match, 0));
	return false;
}

char *flang_hide_pomp(const char *text, bool fixed_form, GPtrArray *lines)
{
	return replace(text, fixed_form ? "^([c*]|[ \t]*!)\\$pomp.*" : "^[ \t]*!\\$pomp.*", hide_line, lines);
}

static gboolean restore_line(const GMatchInfo *match, GString *text, void *context)
{
	const GPtrArray *lines = context;
	g_autofree char *file = g_match_info_fetch_named(match, "file"), *number = g_match_info_fetch_named(match, "n");
	g_autofree char *pomp = g_match_info_fetch_named(match, "pomp");
	if (pomp && *pomp && strtoul(pomp, NULL, 10) < lines->len)
		g_string_append(text, lines->pdata[strtoul(pomp, NULL, 10)]);
	else if (number && *number)
		g_string_append_printf(text, *file ? "# %s \"%s\"" : "# %s%s", number, file);
	return false;
}

void flang_restore(GString *text, const GPtrArray *lines)
{
	g_autofree char *restored =
		replace(text->str, "^#line (\"(\\./)?(?<file>.*)\" )?(?<n>\\d+)$|^ *!dir\\$ *pomp(?<pomp>\\d+)$",
	                restore_line, (void *)lines);
	g_string_assign(text, restored);
}
