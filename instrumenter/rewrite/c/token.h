/* token.h: preprocessed C and C++ as tokens, with just enough detail to find statements. */
#ifndef INSTRUMENTER_REWRITE_C_TOKEN_H
#define INSTRUMENTER_REWRITE_C_TOKEN_H

#include "instrumenter/rewrite/model/source.h"

/* Any other kind is a punctuator's character. */
enum { TOKEN_END = 0, TOKEN_WORD = 'w', TOKEN_LITERAL = 'l', TOKEN_SCOPE = 's', TOKEN_DIRECTIVE = 'd' };

struct token {
	size_t begin, end;
	const char *text;
	struct directive *directive; /* until a site takes it over */
	struct token *partner;       /* an opening bracket's closing one */
	unsigned sites_before;       /* directives and lock routines among the earlier tokens */
	char kind;
};

/* Returns tokens whose brackets balance, between two of kind TOKEN_END; or NULL. */
GArray *token_read_all(struct source_file *source, GError **error);

/* `words` are separated by spaces. */
bool token_is(const struct token *token, const char *words);

/* Returns the token's text as an interned string. */
const char *token_intern(const struct token *token);

/* Returns the token after this one, or after its closing bracket. */
struct token *token_skip(struct token *token);

/* Returns the first token of a block before which a declaration may be put. */
struct token *token_block_start(struct token *open);

/* Whether a directive or a lock routine lies within the brackets that a token opens. */
bool token_encloses_site(const struct token *token);

#endif
