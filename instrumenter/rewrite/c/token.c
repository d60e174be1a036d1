#include "instrumenter/rewrite/c/token.h"

enum { MAX_RAW_DELIMITER = 16 };

struct c_lexer {
	struct source_file *source;
	const char *text, *end;
	GArray *tokens;
	unsigned sites;
};

static bool is_letter(char c)
{
	return g_ascii_isalnum(c) || c == '_' || c == '$' || c == '\\' || (c & 0x80);
}

static const char *line_end(const struct c_lexer *lexer, const char *at)
{
	return memchr(at, '\n', (size_t)(lexer->end - at));
}

static void add_token(struct c_lexer *lexer, char kind, const char *begin, const char *end, struct directive *directive)
{
	size_t position = (size_t)(begin - lexer->text), length = (size_t)(end - begin);
	struct token token = {position, position + length, begin, directive, NULL, lexer->sites, kind};
	g_array_append_val(lexer->tokens, token);
	lexer->sites += directive || (kind == TOKEN_WORD && site_lock_hook(begin, length));
}

static const char *skip_past(const struct c_lexer *lexer, const char *at, const char *closer)
{
	const char *found = memmem(at, (size_t)(lexer->end - at), closer, strlen(closer));
	return found ? found + strlen(closer) : lexer->end;
}

static const char *skip_quoted(const char *at)
{
	char quote = *at++;
	for (; *at != quote && *at != '\n'; at++)
		at += at[0] == '\\' && at[1] != '\n';
	return at + (*at == quote);
}

static const char *skip_raw_string(const struct c_lexer *lexer, const char *quote)
{
	size_t length = strcspn(quote + 1, "( \n");
	if (length > MAX_RAW_DELIMITER || quote[1 + length] != '(')
		return skip_quoted(quote);
	g_autofree char *closer = g_strdup_printf(")%.*s\"", (int)length, quote + 1);
	return skip_past(lexer, quote + 1 + length, closer);
}

static const char *skip_number(const char *at)
{
	while (is_letter(*at) || *at == '.' || (*at == '\'' && is_letter(at[1])))
		at += strchr("eEpP", *at) && (at[1] == '+' || at[1] == '-') ? 2 : 1;
	return at;
}

static const char *take_word(struct c_lexer *lexer, const char *begin)
{
	const char *end = begin;
	while (is_letter(*end))
		end++;
	bool raw = *end == '"' && end[-1] == 'R' && begin + strspn(begin, "uUL8") == end - 1;
	if (raw)
		end = skip_raw_string(lexer, end);
	add_token(lexer, raw ? TOKEN_LITERAL : TOKEN_WORD, begin, end, NULL);
	return end;
}

/* Returns what follows `word` at the start of `text`, or NULL. */
static const char *after_word(const char *text, const char *word)
{
	text += strspn(text, " \t");
	return g_str_has_prefix(text, word) && !is_letter(text[strlen(word)]) ? text + strlen(word) : NULL;
}

static void take_hash_line(struct c_lexer *lexer, const char *begin, const char *end)
{
	size_t position = (size_t)(begin - lexer->text);
	if (source_note_marker(lexer->source, position))
		return;
	g_autofree char *line = g_strchomp(g_strndup(begin + 1, (size_t)(end - begin - 1)));
	const char *pragma = after_word(line, "pragma");
	const char *omp = pragma ? after_word(pragma, "omp") : NULL, *pomp = pragma ? after_word(pragma, "pomp") : NULL;
	const char *acc = pragma ? after_word(pragma, "acc") : NULL;
	struct directive *directive = omp || pomp ? source_parse_directive(lexer->source, position, omp ?: pomp, pomp)
	                              : acc       ? source_parse_openacc(lexer->source, position, acc)
	                                          : NULL;
	if (directive)
		add_token(lexer, TOKEN_DIRECTIVE, begin, end, directive);
	/* These pragmas must stay first in their block, so they count as part of the opening brace. */
	struct token *last = &g_array_index(lexer->tokens, struct token, lexer->tokens->len - 1);
	if (pragma && last->kind == '{' &&
	    (after_word(pragma, "STDC") || after_word(pragma, "float_control") || after_word(pragma, "clang fp")))
		last->end = (size_t)(end - lexer->text);
}

/* Returns the attribute's end, or NULL. The token of its first directive covers the attribute's whole text. */
static const char *take_attribute(struct c_lexer *lexer, const char *begin)
{
	const char *end = NULL;
	g_autoptr(GPtrArray) directives = lexer->source->kind.openmp ? directive_parse_attribute(begin, &end) : NULL;
	if (!directives || source_is_system(lexer->source, (size_t)(begin - lexer->text)))
		return NULL;
	for (guint i = 0; i < directives->len; i++) {
		struct directive *directive = g_steal_pointer(&directives->pdata[i]);
		lexer->source->has_device_code |= (directive->traits & DEVICE) != 0;
		add_token(lexer, TOKEN_DIRECTIVE, i ? end : begin, end, directive);
	}
	return end;
}

static const char *take_punctuator(struct c_lexer *lexer, const char *at)
{
	const char *attribute_end = *at == '[' ? take_attribute(lexer, at) : NULL;
	if (attribute_end)
		return attribute_end;
	static const char *const pairs[] = {"::s", "<%{", "%>}", "->.", "&&&"}; /* the spelling, then the kind */
	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		if (at[0] == pairs[i][0] && at[1] == pairs[i][1]) {
			add_token(lexer, pairs[i][2], at, at + 2, NULL);
			return at + 2;
		}
	add_token(lexer, *at, at, at + 1, NULL);
	return at + 1;
}

static const char *take_next(struct c_lexer *lexer, const char *at)
{
	const char *end = NULL;
	if (!*at || g_ascii_isspace(*at))
		return at + 1;
	if (*at == '#') {
		take_hash_line(lexer, at, end = line_end(lexer, at));
		/* GCC leaves #embed in its output, on several lines. */
		while (end[-1] == '\\' && end + 1 < lexer->end)
			end = line_end(lexer, end + 1);
		return end;
	}
	if (at[0] == '/' && (at[1] == '/' || at[1] == '*'))
		return at[1] == '/' ? line_end(lexer, at) : skip_past(lexer, at + 2, "*/");
	if (*at == '"' || *at == '\'')
		end = skip_quoted(at);
	else if (g_ascii_isdigit(*at))
		end = skip_number(at);
	else
		return is_letter(*at) ? take_word(lexer, at) : take_punctuator(lexer, at);
	add_token(lexer, TOKEN_LITERAL, at, end, NULL);
	return end;
}

static bool pair_brackets(struct c_lexer *lexer, GError **error)
{
	static const char openers[] = "([{", closers[] = ")]}";
	g_autoptr(GPtrArray) open = g_ptr_array_new();
	struct token *token = &g_array_index(lexer->tokens, struct token, 1);
	for (; token->kind != TOKEN_END && open->len <= MAX_NESTING; token++) {
		const char *closer = strchr(closers, token->kind);
		if (strchr(openers, token->kind))
			g_ptr_array_add(open, token);
		if (!closer)
			continue;
		struct token *opener = open->len ? g_ptr_array_steal_index(open, open->len - 1) : NULL;
		if (!opener || opener->kind != openers[closer - closers])
			break;
		opener->partner = token;
	}
	return (token->kind == TOKEN_END && !open->len) ||
	       source_fail(lexer->source, token->begin, error,
	                   "brackets do not balance, or nest more than " G_STRINGIFY(MAX_NESTING) " deep");
}

static void clear_token(void *data)
{
	directive_free(((struct token *)data)->directive);
}

GArray *token_read_all(struct source_file *source, GError **error)
{
	g_autoptr(GArray) tokens = list_of_values(sizeof(struct token), clear_token);
	struct c_lexer lexer = {source, source->text->str, source->text->str + source->text->len, tokens, 0};
	source_index_lines(source);
	add_token(&lexer, TOKEN_END, lexer.text, lexer.text, NULL);
	for (const char *at = lexer.text; at < lexer.end;)
		at = take_next(&lexer, at);
	add_token(&lexer, TOKEN_END, lexer.end, lexer.end, NULL);
	return pair_brackets(&lexer, error) ? g_steal_pointer(&tokens) : NULL;
}

bool token_is(const struct token *token, const char *words)
{
	return token->kind == TOKEN_WORD && list_has_span(words, token->text, token->end - token->begin);
}

const char *token_intern(const struct token *token)
{
	return intern_span(token->text, token->text + (token->end - token->begin));
}

struct token *token_skip(struct token *token)
{
	return token->kind == TOKEN_END ? token : (token->partner ?: token) + 1;
}

struct token *token_block_start(struct token *open)
{
	struct token *token = open + 1;
	while (token_is(token, "__label__"))
		while (token < open->partner && token++->kind != ';')
			;
	return token;
}

bool token_encloses_site(const struct token *token)
{
	return token->partner && token->partner->sites_before > token->sites_before;
}
