#include "instrumenter/functions/filter.h"

#include <fnmatch.h>

#include "instrumenter/file.h"
#include "instrumenter/list.h"

struct filter_rule {
	bool includes, is_for_files;
	char *pattern;
};

static void clear_rule(void *data)
{
	g_free(((struct filter_rule *)data)->pattern);
}

/* Skips `word`, in any letter case, if the text starts with that word and a space. */
static bool take_word(const char **text, const char *word)
{
	size_t length = strlen(word);
	if (g_ascii_strncasecmp(*text, word, length) != 0 || !g_ascii_isspace((*text)[length]))
		return false;
	*text += length + strspn(*text + length, " \t");
	return true;
}

static bool read_rule(GArray *rules, const char *text)
{
	struct filter_rule rule = {take_word(&text, "include")};
	if (!rule.includes && !take_word(&text, "exclude"))
		return false;
	rule.is_for_files = !take_word(&text, "function") && take_word(&text, "file");
	size_t length = strlen(text);
	bool quoted = length > 1 && strchr("\"'", *text) && text[length - 1] == *text;
	rule.pattern = quoted ? g_strndup(text + 1, length - 2) : g_strdup(text);
	g_array_append_val(rules, rule);
	return true;
}

static void remove_comment(char *line)
{
	for (char *mark = line; (mark = strchr(mark, '#')); mark++)
		if (mark == line || g_ascii_isspace(mark[-1])) {
			*mark = 0;
			return;
		}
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
		*rules = list_of_values(sizeof(struct filter_rule), clear_rule);
	g_auto(GStrv) lines = g_strsplit(file_skip_byte_order_mark(text), strchr(text, '\n') ? "\n" : "\r", -1);
	for (size_t i = 0; lines[i]; i++) {
		remove_comment(lines[i]);
		if (*g_strstrip(lines[i]) && !read_rule(*rules, lines[i]))
			return error_set(error, 0,
			                 "%s:%zu: \"%s\" is not a rule; write include or exclude, then function or "
			                 "file, then a pattern",
			                 path, i + 1, lines[i]);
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
