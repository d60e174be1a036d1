#include "instrumenter/rewrite/c/c_size.h"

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

void c_size_estimate(const struct token *open, struct routine *routine)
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
