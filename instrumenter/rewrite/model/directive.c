#include "instrumenter/rewrite/model/directive.h"

#include "tools-common/intern.h"

#define LOOP_TRANSFORMATIONS "fuse,interchange,reverse,split,stripe,tile,unroll"

const struct leaf_row leaves[LEAF_COUNT] = {
#define LEAF(id, ...) {__VA_ARGS__},
#include "instrumenter/rewrite/model/directives.def"
#undef LEAF
};

static const char *skip_space(const char *text)
{
	while (g_ascii_isspace(*text))
		text++;
	return text;
}

static const char *skip_word(const char *text)
{
	while (g_ascii_isalnum(*text) || *text == '_' || *text == '$' || (*text & 0x80))
		text++;
	return text;
}

/* Returns the end of `name` in `text`, or NULL. OpenMP 6.0 also joins words with underscores. Fortran needs nothing
 * between them, and ignores case. */
static const char *match_name(const char *text, const char *name, bool fortran)
{
	for (text = skip_space(text); *name; name++) {
		if (*name == ' ')
			text = *text == '_' ? text + 1 : skip_space(text);
		else if (*name == (fortran ? g_ascii_tolower(*text) : *text))
			text++;
		else
			return NULL;
	}
	return fortran || skip_word(text) == text ? text : NULL;
}

/* `names` are separated by commas. */
static bool starts_with_any(const char *text, const char *names)
{
	g_auto(GStrv) list = g_strsplit(names, ",", -1);
	for (char **name = list; *name; name++)
		if (match_name(text, *name, true))
			return true;
	return false;
}

bool directive_ends_transformation(const char *text)
{
	const char *name = match_name(text, "end", true);
	return name && starts_with_any(name, LOOP_TRANSFORMATIONS);
}

bool directive_takes_next_statement(const char *text)
{
	return starts_with_any(text,
	                       LOOP_TRANSFORMATIONS ",allocators,assume,begin metadirective,dispatch,metadirective,"
	                                            "taskgraph") &&
	       !match_name(text, "assumes", true);
}

static bool may_follow(const struct directive *directive, enum leaf leaf, bool pomp)
{
	if (leaves[leaf].traits & VARIANT)
		return false;
	if (directive->length == 0)
		return pomp == ((leaves[leaf].traits & POMP) != 0);
	return list_has(leaves[directive->leaves[directive->length - 1]].followers, leaves[leaf].name);
}

static bool take_leaf(struct directive *directive, const char **text, bool pomp, bool fortran)
{
	const char *longest = NULL;
	enum leaf found = LEAF_COUNT;
	for (enum leaf leaf = 0; leaf < LEAF_COUNT; leaf++) {
		const char *end = match_name(*text, leaves[leaf].name, fortran);
		if (end && (!longest || end > longest) && leaf != (fortran ? LEAF_FOR : LEAF_DO) &&
		    may_follow(directive, leaf, pomp)) {
			longest = end;
			found = leaf;
		}
	}
	/* In Fortran, these would read as a known directive with a clause. */
	if (!longest || directive->length == MAX_LEAVES ||
	    starts_with_any(*text, "cancellation point,taskgraph,task iteration"))
		return false;
	directive->leaves[directive->length++] = found;
	directive->traits |= leaves[found].traits;
	directive->shape = leaves[found].shape;
	*text = longest;
	return true;
}

static bool take_clauses(struct directive *directive, const char *text)
{
	while (*(text += strspn(text, ", \t\r\f\v"))) {
		const char *name_end = skip_word(text), *open = skip_space(name_end);
		const char *close = *open == '(' ? clause_find_delimiter(open + 1, ")") : NULL;
		/* A region's name is text, in which a quote starts no string. */
		if (close && (directive->traits & NAMED))
			close = strrchr(open, ')') ?: "";
		if (close ? !*close : name_end == text)
			return false;
		g_autofree char *name = g_ascii_strdown(text, name_end - text);
		g_autofree char *argument = close ? g_strstrip(g_strndup(open + 1, (size_t)(close - open - 1))) : NULL;
		struct clause clause = {intern_text(name), intern_text(argument)};
		g_array_append_val(directive->clauses, clause);
		text = close ? close + 1 : name_end;
	}
	return true;
}

static bool is_complete_pomp(const struct directive *directive)
{
	const char *name = directive_name(directive);
	return directive->traits & NAMED ? directive->clauses->len == 1 && name && *name : directive->clauses->len == 0;
}

struct directive *directive_parse(const char *text, bool pomp, bool fortran)
{
	struct directive *directive = g_new0(struct directive, 1);
	directive->clauses = g_array_new(false, false, sizeof(struct clause));
	const char *after_end = pomp ? NULL : match_name(text, "end", fortran);
	directive->is_end = after_end;
	text = after_end ?: text;
	while (take_leaf(directive, &text, pomp, fortran))
		;
	if (!directive->length || !take_clauses(directive, text) || (pomp && !is_complete_pomp(directive))) {
		directive_free(directive);
		return NULL;
	}
	if (directive->leaves[0] == LEAF_TASK && directive_clause(directive, "untied"))
		directive->leaves[0] = LEAF_UNTIED_TASK;
	const struct clause *doacross =
		directive_clause(directive, "depend") ?: directive_clause(directive, "doacross");
	if (directive->leaves[0] == LEAF_ORDERED && doacross) {
		directive->shape = SHAPE_STANDALONE;
		bool waits = doacross->argument && g_ascii_strncasecmp(doacross->argument, "sink", strlen("sink")) == 0;
		directive->leaves[0] = waits ? LEAF_ORDERED_SINK : LEAF_ORDERED_SOURCE;
	}
	return directive;
}

void directive_free(struct directive *directive)
{
	if (directive)
		g_array_unref(directive->clauses);
	g_free(directive);
}

static const char *take_attribute(const char *text, GPtrArray *directives, int depth)
{
	text = match_name(text, "omp ::", true) ?: text;
	const char *inner = match_name(text, "directive (", true);
	if (inner) {
		const char *close = clause_find_delimiter(inner, ")");
		g_autofree char *words = g_strdelimit(g_strndup(inner, (size_t)(close - inner)), "\n", ' ');
		struct directive *directive = *close ? directive_parse(words, false, false) : NULL;
		if (!directive)
			return NULL;
		directive->is_attribute = true;
		g_ptr_array_add(directives, directive);
		return directive->shape == SHAPE_DECLARATION ? NULL : skip_space(close + 1);
	}
	text = depth < MAX_LEAVES ? match_name(text, "sequence (", true) : NULL;
	while (text && (text = take_attribute(text, directives, depth + 1)) && *text == ',')
		text++;
	return text && *text == ')' ? skip_space(text + 1) : NULL;
}

GPtrArray *directive_parse_attribute(const char *text, const char **end)
{
	g_autoptr(GPtrArray) directives = g_ptr_array_new_with_free_func((GDestroyNotify)directive_free);
	text = match_name(text, "[ [", true);
	const char *first = !text ? NULL : match_name(text, "using omp :", true) ?: match_name(text, "omp ::", true);
	text = first ? take_attribute(first, directives, 0) : NULL;
	*end = text ? match_name(text, "] ]", true) : NULL;
	return *end ? g_steal_pointer(&directives) : NULL;
}

const struct clause *directive_clause(const struct directive *directive, const char *name)
{
	if (!directive)
		return NULL;
	DIRECTIVE_FOR_EACH (clause, directive)
		if (g_str_equal(clause->name, name))
			return clause;
	return NULL;
}

const char *directive_name(const struct directive *directive)
{
	const struct clause *clause = directive_clause(directive, "");
	return clause ? clause->argument : NULL;
}

bool directive_has(const struct directive *directive, enum leaf leaf)
{
	for (unsigned i = 0; i < directive->length; i++)
		if (directive->leaves[i] == leaf)
			return true;
	return false;
}

unsigned directive_count_loops(const struct directive *directive)
{
	long count = 1;
	DIRECTIVE_FOR_EACH (clause, directive) {
		if (!CLAUSE_IS(clause, "collapse", "ordered") || !clause->argument)
			continue;
		if (!clause_is_number(clause->argument))
			return 0;
		count = MAX(count, strtol(clause->argument, NULL, 10));
	}
	return count <= MAX_LOOPS ? (unsigned)count : 0;
}
