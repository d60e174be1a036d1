#include "instrumenter/command/filter.h"

#include <fnmatch.h>

#include "instrumenter/file.h"
#include "instrumenter/list.h"
#include "tools-common/intern.h"

struct filter_rule {
	bool includes, is_for_files;
	const char *pattern;
};

static bool read_rule(GArray *rules, const char *text)
{
	g_auto(GStrv) parts = g_regex_split_simple("^(include|exclude)\\s+(?:(function|file)\\s+)?([\"']?)(.*)\\3$",
	                                           text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
	if (g_strv_length(parts) < 5)
		return false;
	struct filter_rule rule = {g_ascii_tolower(*parts[1]) == 'i', g_ascii_strcasecmp(parts[2], "file") == 0,
	                           intern_text(parts[4])};
	g_array_append_val(rules, rule);
	return true;
}

bool filter_read(GArray **rules, const char *path, GError **error)
{
	g_autofree char *text = NULL;
	g_autoptr(GError) cause = NULL;
	size_t size = 0;
	if (!g_file_get_contents(path, &text, &size, &cause))
		return error_set(error, 0, "--trace-filter: %s", cause->message);
	if (strlen(text) < size)
		return error_set(error, 0, "%s is not plain text; save it as UTF-8, not UTF-16", path);
	if (!*rules)
		*rules = list_of_values(sizeof(struct filter_rule), NULL);
	g_auto(GStrv) lines = g_strsplit(file_skip_byte_order_mark(text), strchr(text, '\n') ? "\n" : "\r", -1);
	for (size_t i = 0; lines[i]; i++) {
		g_auto(GStrv) around_comment = g_regex_split_simple("(?:^|\\s)#", lines[i], G_REGEX_RAW, 0);
		char *rule = *around_comment;
		if (rule && *g_strstrip(rule) && !read_rule(*rules, rule))
			return error_set(error, 0,
			                 "%s:%zu: \"%s\" is not a rule; write include or exclude, then function or "
			                 "file, then a pattern",
			                 path, i + 1, rule);
	}
	return true;
}

/* A pattern for files may leave out leading folders. */
static bool matches_file(const char *pattern, const char *path)
{
	for (const char *rest = path; rest; rest = strchr(rest, '/') ? strchr(rest, '/') + 1 : NULL)
		if (fnmatch(pattern + (g_str_has_prefix(pattern, "./") ? 2 : 0), rest, 0) == 0)
			return true;
	return false;
}

bool filter_includes(const GArray *rules, const char *function, bool ignore_case, const char *file, bool usual)
{
	for (guint i = rules ? rules->len : 0; i-- > 0;) {
		const struct filter_rule *rule = &g_array_index(rules, struct filter_rule, i);
		if (rule->is_for_files ? matches_file(rule->pattern, file)
		                       : g_str_equal(rule->pattern, function) ||
		                                 fnmatch(rule->pattern, function, ignore_case ? FNM_CASEFOLD : 0) == 0)
			return rule->includes;
	}
	return usual;
}
