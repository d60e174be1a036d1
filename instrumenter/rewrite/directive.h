/* directive.h: the text of an OpenMP or pomp directive, as leaves and clauses. */
#ifndef INSTRUMENTER_DIRECTIVE_H
#define INSTRUMENTER_DIRECTIVE_H

#include "instrumenter/problem.h"

/* What a directive applies to. */
enum shape { SHAPE_STANDALONE, SHAPE_DECLARATION, SHAPE_STATEMENT, SHAPE_BLOCK, SHAPE_LOOP, SHAPE_SECTION };

enum trait {
	OWN_DATA = 1 << 0,   /* other threads or tasks run the body, with variables of their own */
	BARRIER = 1 << 1,    /* ends in a barrier that nowait removes */
	OPAQUE = 1 << 2,     /* the body is left as it is */
	DEVICE = 1 << 3,     /* the body and what it calls may run on a device */
	ON_REQUEST = 1 << 4, /* traced with --trace-atomics only */
	VARIANT = 1 << 5,    /* chosen by clauses or neighbours, not by name */
	POMP = 1 << 6,
	NAMED = 1 << 7,
};

enum leaf {
#define LEAF(id, ...) LEAF_##id,
#include "instrumenter/rewrite/directives.def"
#undef LEAF
	LEAF_COUNT
};

#define ASK_OPARI2 ""

extern const struct leaf_row {
	const char *name;
	enum shape shape;
	unsigned traits;
	const char *followers, *region_type, *hooks;
} leaves[LEAF_COUNT];

struct clause {
	char *name;     /* in lower case; empty for the parentheses after a directive's name */
	char *argument; /* NULL without parentheses */
};

enum { MAX_LEAVES = 6 }; /* target teams distribute parallel for simd */

struct directive {
	enum leaf leaves[MAX_LEAVES];
	unsigned length;
	enum shape shape;
	unsigned traits; /* of all its leaves */
	bool is_end, is_attribute;
	GArray *clauses;
	size_t position; /* of a pomp directive in its source */
};

/* Reads what follows the sentinel. Returns NULL for a directive that is not in the table or is malformed. */
struct directive *directive_parse(const char *text, bool pomp, bool fortran);
void directive_free(struct directive *directive);

/* Returns the first clause of that name. The directive may be NULL. */
const struct clause *directive_clause(const struct directive *directive, const char *name);

/* The name of a critical section or a user region, or NULL. */
const char *directive_name(const struct directive *directive);

bool directive_has(const struct directive *directive, enum leaf leaf);

enum { MAX_LOOPS = 8 };

/* Returns how many nested loops belong to the directive; 0 if only the compiler can tell, or over MAX_LOOPS. */
unsigned directive_count_loops(const struct directive *directive);

#define CLAUSE_IS(clause, ...) g_strv_contains((const char *[]){__VA_ARGS__, NULL}, (clause)->name)

#define DIRECTIVE_FOR_EACH(clause, directive)                                                 \
	for (const struct clause *clause = (const struct clause *)(directive)->clauses->data; \
	     clause < (const struct clause *)(directive)->clauses->data + (directive)->clauses->len; clause++)

/* Reads a C++ attribute, such as [[omp::directive(for)]]. Returns its directives and sets `end`; or returns NULL, if it
 * is another attribute or holds a directive that is to stay one. */
GPtrArray *directive_parse_attribute(const char *text, const char **end);

void clause_print(const struct clause *clause, GString *text);

/* Returns what follows the argument's first colon, as in reduction(+ : list); NULL if it has none. */
const char *clause_after_colon(const struct clause *clause);

/* Returns the argument without its modifiers; empty if there is none. */
const char *clause_value(const struct clause *clause);

/* Returns a schedule's chunk size, or NULL. */
const char *clause_chunk(const struct clause *schedule);

/* Returns the end of a list's first item. */
const char *expression_end(const char *list);

/* Whether an expression is a short integer literal. */
bool expression_is_number(const char *expression);

/* Adds the variable of each item in a list, such as `a` of a[0:n]. The list ends at a colon. */
void clause_list_variables(const char *list, GPtrArray *variables);

#endif
