/* c_scanner.c: finds the functions, directives and statement ends of C and C++, from tokens alone. */
#include "instrumenter/rewrite/c/c_statements.h"
#include "tools-common/intern.h"

/* Words whose parentheses are not a parameter list. */
#define NOT_FUNCTIONS                                                                                              \
	"__attribute__ __attribute __declspec alignas _Alignas decltype __decltype typeof __typeof __typeof__ "    \
	"noexcept throw requires explicit asm __asm __asm__ _Atomic sizeof void int char long short double float " \
	"unsigned"

struct c_scanner {
	struct source_file *source;
	unsigned declare_target_depth;
	struct directive *nameless_routine; /* an `acc routine` for the next function that is declared */
	bool in_class;
	GError **error;
};

/* What has been seen of a declaration. */
struct c_declaration {
	struct token *name, *parameters; /* a function's, from the first token of its qualified name */
	struct token *scope;             /* the keyword of a namespace or a class */
	bool initialised, member_initialisers, restricted, constrained, hookless, is_inline;
};

/* Returns the last token of the template arguments that `open` begins. */
static struct token *close_angle(struct token *open)
{
	int depth = 0;
	for (struct token *token = open; !strchr(";{}", token->kind); token = token_skip(token))
		if ((depth += (token->kind == '<') - (token->kind == '>')) == 0)
			return token;
	return open;
}

/* Spells a name without its template arguments. */
static char *spell(const char *prefix, struct token *first, const struct token *end)
{
	GString *name = g_string_new(prefix);
	bool is_operator = false;
	for (struct token *token = first; token < end; token++) {
		if (token->kind == '<' && !is_operator) {
			token = close_angle(token);
			continue;
		}
		if (token > first && token->kind == TOKEN_WORD && token[-1].kind == TOKEN_WORD)
			g_string_append_c(name, ' ');
		g_string_append_len(name, token->text, (gssize)(token->end - token->begin));
		is_operator |= token_is(token, "operator");
	}
	return g_string_free(name, false);
}

static void note_words(const struct c_scanner *scanner, const struct token *open, struct routine *routine)
{
	struct source_file *source = scanner->source;
	routine->uses.begin = source->called_names->len;
	for (const struct token *token = open; token < open->partner; token++)
		routine->hookless |= token_is(token, "co_await co_yield co_return musttail __musttail__");
	for (const struct token *token = open; source->has_device_code && token < open->partner; token++) {
		bool is_called = token->kind == TOKEN_WORD && (token[1].kind == '(' || token[1].kind == '<');
		g_ptr_array_add(source->called_names, is_called ? (void *)token_intern(token) : NULL);
	}
	routine->uses.end = source->called_names->len;
}

/* Whether the expression before a semicolon ends in a small constant, as `i = 0` and `i < 8` do. */
static bool ends_in_small_constant(const struct token *semicolon)
{
	const char *text = semicolon[-1].text;
	return g_ascii_isdigit(*text) && strchr("=<>", semicolon[-2].kind) && strtod(text, NULL) <= SHORT_LOOP;
}

/* Whether a loop runs between small constants, or only once like the do { } while (0) of a macro. */
static bool is_short_loop(const struct token *open)
{
	if (open->partner == open + 2)
		return *open[1].text == '0' || token_is(open + 1, "false");
	unsigned small_bounds = 0;
	for (const struct token *token = open + 1; token < open->partner; token++)
		small_bounds += token->kind == ';' && ends_in_small_constant(token);
	return small_bounds == 2;
}

/* A statement ends in a semicolon, or in the brace of a block. */
static bool ends_statement(const struct token *token)
{
	const struct token *last = token->partner ?: token;
	bool is_block = token->kind == '{' && strchr(";{}", last[-1].kind) && !strchr(";,()", last[1].kind) &&
	                !token_is(token - 1, "do");
	return (token->kind == ';' || is_block) && !token_is(last + 1, "else catch");
}

/* Estimates from tokens what list-functions finds with libclang: the statements, loops and calls of a body. */
static void estimate_size(const struct token *open, struct routine *routine)
{
	const struct token *loop_head_end = open;
	for (const struct token *token = open + 1; token < open->partner; token++) {
		routine->statements += token > loop_head_end && ends_statement(token);
		if (token->kind != TOKEN_WORD || token[1].kind != '(')
			continue;
		if (token_is(token, "for while")) {
			loop_head_end = token[1].partner;
			routine->has_loop_keyword = true;
			routine->has_loop |= !is_short_loop(token + 1);
		} else {
			g_ptr_array_add(routine->callees, (void *)token_intern(token));
		}
	}
}

static enum function_certainty certainty_of(const struct c_declaration *head, const struct token *open)
{
	if (open[-1].kind == ')' && !head->constrained)
		return FUNCTION_CERTAIN;
	/* A qualifier, a member's initialiser or an old-style parameter comes just before the brace. */
	bool follows_head = strchr("};&", open[-1].kind) || token_is(open - 1, "const noexcept override try");
	bool has_statements = !head->scope && strchr(";}", open->partner[-1].kind) && open->partner[1].kind != ';' &&
	                      open->partner[1].kind != ',';
	return follows_head || has_statements ? FUNCTION_LIKELY : FUNCTION_UNLIKELY;
}

static void scan_code(struct c_scanner *scanner, const struct c_declaration *head, const char *prefix,
                      struct token *open)
{
	struct source_file *source = scanner->source;
	bool is_body = open->kind == '{' && head->parameters && !head->initialised;
	if (!token_encloses_site(open) && (!is_body || source_is_system(source, open->begin)))
		return;
	char *name =
		head->parameters && !head->initialised ? spell(prefix, head->name, head->parameters) : g_strdup("");
	struct routine *routine = source_add_routine(source, name, strrchr(name, ':') ? strrchr(name, ':') + 1 : name,
	                                             (head->name ?: open)->begin);
	routine->body = (struct extent){token_block_start(open)[-1].end, open->partner->begin};
	routine->hookless = !is_body || head->hookless;
	routine->certainty = certainty_of(head, open);
	routine->is_inline = head->is_inline || scanner->in_class;
	routine->device = scanner->declare_target_depth > 0;
	routine->restricted = is_body && head->restricted;
	note_words(scanner, open, routine);
	estimate_size(open, routine);
	if (token_encloses_site(open))
		c_statements_scan(source, routine, open, scanner->error);
}

static void note_directive(struct c_scanner *scanner, struct token *token)
{
	struct directive *directive = g_steal_pointer(&token->directive);
	enum leaf leaf = directive->leaves[0];
	source_add_site(scanner->source, directive, (struct extent){token->begin, token->end}, NULL, NULL);
	if (leaf == LEAF_DECLARE_TARGET && directive->is_end)
		scanner->declare_target_depth -= scanner->declare_target_depth > 0;
	else if (leaf == LEAF_BEGIN_DECLARE_TARGET || (leaf == LEAF_DECLARE_TARGET && !directive->clauses->len))
		scanner->declare_target_depth++;
	else if (leaf == LEAF_ACC_ROUTINE && !directive_name(directive))
		scanner->nameless_routine = directive;
}

/* The function may be defined much later, so the directive is given its name. */
static void name_routine(struct c_scanner *scanner, const struct c_declaration *head)
{
	if (!scanner->nameless_routine || !head->parameters)
		return;
	g_autofree char *name = spell("", head->name, head->parameters);
	struct clause clause = {intern_text(""), intern_text(name)};
	g_array_append_val(g_steal_pointer(&scanner->nameless_routine)->clauses, clause);
}

/* Reads a name such as a::b<c>::operator(), and notes it if parameters follow. Returns its last token. */
static struct token *read_name(struct c_declaration *head, struct token *first)
{
	struct token *token = first;
	for (;; token++) {
		if (token_is(token, "operator")) {
			token = token[1].kind == '(' ? token[1].partner : token;
			while (!strchr("(;{}", token[1].kind))
				token = token[1].partner ?: token + 1;
			break;
		}
		if (token->kind == TOKEN_WORD && token[1].kind == '<')
			token = close_angle(token + 1);
		bool goes_on = token->kind == TOKEN_SCOPE || token->kind == '~' || token[1].kind == TOKEN_SCOPE;
		if (!goes_on || !(token[1].kind == TOKEN_WORD || token[1].kind == TOKEN_SCOPE || token[1].kind == '~'))
			break;
	}
	if (token[1].kind == '(' && token[2].kind != '*' && !token_is(token, NOT_FUNCTIONS) && !head->parameters) {
		head->name = first;
		head->parameters = token + 1;
	}
	return token;
}

static void scan_declarations(struct c_scanner *scanner, struct token *token, const char *prefix);

static void scan_scope(struct c_scanner *scanner, const struct c_declaration *head, const char *prefix,
                       struct token *open)
{
	struct token *first = head->scope ? head->scope + 1 : open;
	while (first < open && (first->partner || token_is(first, NOT_FUNCTIONS)))
		first = token_skip(first);
	struct token *end = first;
	while (end < open &&
	       (end->kind == TOKEN_SCOPE || (end->kind == TOKEN_WORD && (end == first || end[-1].kind == TOKEN_SCOPE))))
		end++;
	g_autofree char *name = spell(prefix, first, end), *inner = g_strconcat(name, end > first ? "::" : "", NULL);
	bool was_in_class = scanner->in_class;
	scanner->in_class = head->scope && !token_is(head->scope, "namespace");
	scan_declarations(scanner, open + 1, inner);
	scanner->in_class = was_in_class;
}

/* Returns whether the brace ends the declaration. */
static bool scan_brace(struct c_scanner *scanner, const struct c_declaration *head, const char *prefix,
                       struct token *open)
{
	bool is_linkage = open[-1].kind == TOKEN_LITERAL && token_is(open - 2, "extern");
	if (is_linkage || (head->scope && !head->parameters && !head->initialised)) {
		scan_scope(scanner, head, prefix, open);
		return true;
	}
	/* The braces of a member's initialiser or of a requirement come before the function's body. */
	bool is_early =
		(head->member_initialisers && (open[-1].kind == TOKEN_WORD || open[-1].kind == '>')) ||
		(head->constrained && strchr("{&|", open->partner[1].kind) && open->partner[1].kind != TOKEN_END);
	struct c_declaration owner = *head;
	owner.hookless |= is_early;
	scan_code(scanner, &owner, prefix, open);
	return !is_early && !head->initialised && !token_is(open->partner + 1, "catch");
}

static void scan_parentheses(struct c_scanner *scanner, struct c_declaration *head, const char *prefix,
                             struct token *open)
{
	/* As in void (*name(void))(int), a function that returns a pointer. */
	struct token *name = open + 1;
	while (name->kind == '*' || name->kind == '&')
		name++;
	if (name > open + 1 && name->kind == TOKEN_WORD && !head->initialised)
		read_name(head, name);
	for (const struct token *token = open; token < open->partner; token++)
		head->hookless |= token_is(token, "naked __naked__ no_instrument_function __no_instrument_function__");
	scan_code(scanner, head, prefix, open);
}

/* In an old-style definition, declarations stand between the parameters and the body. */
static bool has_bare_parameters(const struct c_scanner *scanner, const struct c_declaration *head)
{
	const struct token *after = head->parameters ? head->parameters->partner + 1 : NULL;
	return scanner->source->kind.language == LANGUAGE_C && after && after->kind == TOKEN_WORD &&
	       !token_is(after, "__attribute__ __attribute asm __asm __asm__");
}

static struct token *scan_word(const struct c_scanner *scanner, struct c_declaration *head, struct token *token)
{
	bool cxx = scanner->source->kind.language == LANGUAGE_CXX;
	head->constrained |= cxx && token_is(token, "requires");
	head->is_inline |= token_is(token, "inline __inline __inline__");
	head->hookless |= cxx && token_is(token, "catch");
	if (cxx && token_is(token, "constexpr consteval"))
		head->restricted = true;
	else if (token_is(token, cxx ? "namespace class struct union" : "struct union"))
		head->scope = token;
	else if (!head->initialised)
		return read_name(head, token);
	return token;
}

/* Scans up to the bracket that closes the scope. */
static void scan_declarations(struct c_scanner *scanner, struct token *token, const char *prefix)
{
	struct c_declaration head = {0};
	for (; token->kind != '}' && token->kind != TOKEN_END && !*scanner->error; token = token_skip(token)) {
		bool ends = token->kind == ';' && !has_bare_parameters(scanner, &head);
		if (token->kind == TOKEN_DIRECTIVE)
			note_directive(scanner, token);
		else if (token->kind == '{')
			ends = scan_brace(scanner, &head, prefix, token);
		else if (token->partner)
			scan_parentheses(scanner, &head, prefix, token);
		else if (token->kind == TOKEN_WORD || token->kind == '~')
			token = scan_word(scanner, &head, token);
		else if (token->kind == '=')
			head.initialised = true;
		else if (token->kind == ':')
			head.member_initialisers = head.parameters;
		name_routine(scanner, &head);
		if (ends)
			head = (struct c_declaration){0};
	}
}

bool c_scanner_run(struct source_file *source, GError **error)
{
	g_autoptr(GArray) tokens = token_read_all(source, error);
	if (!tokens)
		return false;
	struct c_scanner scanner = {source, .error = error};
	scan_declarations(&scanner, &g_array_index(tokens, struct token, 1), "");
	VALUES_FOR_EACH (const struct token, token, tokens)
		if (token->directive && (token->directive->traits & POMP))
			source_omit(source, token->begin, "a pomp directive must stand among a function's statements");
	return !*error;
}
