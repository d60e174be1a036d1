#include "instrumenter/rewrite/model/clause.h"

#include "tools-common/intern.h"

const char *clause_find_delimiter(const char *text, const char *stops)
{
	for (int depth = 0; *text; text++) {
		bool is_quote = (*text == '"' || *text == '\'') && strchr(text + 1, *text);
		if (text[0] == ':' && text[1] == ':')
			text++;
		else if (depth == 0 && strchr(stops, *text))
			break;
		else if (strchr("([{", *text))
			depth++;
		else if (strchr(")]}", *text))
			depth--;
		else if (is_quote)
			text = strchr(text + 1, *text);
		/* A number may hold quotes, as 1'000 does. */
		while (g_ascii_isdigit(text[0]) && text[1] == '\'' && g_ascii_isdigit(text[2]))
			text += 2;
	}
	return text;
}

const char *clause_spell(const struct clause *clause)
{
	return intern_format(clause->argument ? " %s(%s)" : " %s", clause->name, clause->argument);
}

const char *clause_after_colon(const struct clause *clause)
{
	const char *colon = clause_find_delimiter(clause->argument ?: "", ":?");
	return *colon == ':' ? colon + 1 : NULL;
}

const char *clause_value(const struct clause *clause)
{
	const char *value = clause_after_colon(clause) ?: clause->argument ?: "";
	return value + strspn(value, " \t\n\r\f");
}

const char *clause_chunk(const struct clause *schedule)
{
	const char *comma = strchr(clause_value(schedule), ',');
	return comma ? comma + 1 : NULL;
}

bool clause_is_number(const char *expression)
{
	return g_regex_match_simple("^\\s*[-+]?\\d{1,10}\\s*$", expression, G_REGEX_RAW, 0);
}

void clause_list_variables(const char *list, GPtrArray *variables)
{
	for (;;) {
		const char *end = clause_find_delimiter(list, ",:");
		g_autofree char *item = g_strndup(list, (size_t)(end - list));
		item[strcspn(item, "([.%")] = 0;
		if (*g_strstrip(item))
			g_ptr_array_add(variables, (void *)intern_text(item));
		if (*end != ',')
			return;
		list = end + 1;
	}
}
