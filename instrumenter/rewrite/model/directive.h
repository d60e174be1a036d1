/* directive.h: the text of an OpenMP or pomp directive, as leaves and clauses. */
#ifndef INSTRUMENTER_REWRITE_MODEL_DIRECTIVE_H
#define INSTRUMENTER_REWRITE_MODEL_DIRECTIVE_H

#include "instrumenter/rewrite/model/clause.h"

/* What a directive applies to. A leaf is one construct of a combined one: `parallel for` has two leaves. */
enum directive_shape { SHAPE_STANDALONE, SHAPE_DECLARATION, SHAPE_STATEMENT, SHAPE_BLOCK, SHAPE_LOOP, SHAPE_SECTION };

enum directive_trait {
	OWN_DATA = 1 << 0,   /* other threads or tasks run the body, with variables of their own */
	BARRIER = 1 << 1,    /* ends in a barrier that nowait removes */
	OPAQUE = 1 << 2,     /* the body is left as it is */
	DEVICE = 1 << 3,     /* the body and what it calls may run on a device */
	ON_REQUEST = 1 << 4, /* traced with --trace-atomics only */
	VARIANT = 1 << 5,    /* chosen by clauses or neighbours, not by name */
	POMP = 1 << 6,       /* a pomp directive, not one of OpenMP */
	NAMED = 1 << 7,      /* takes a user region's name */
	OPENACC = 1 << 8,
};

enum leaf {
#define LEAF(id, ...) LEAF_##id,
#include "instrumenter/rewrite/model/directives.def"
#undef LEAF
	LEAF_COUNT
};

extern const struct leaf_row {
	const char *name;
	enum directive_shape shape;
	unsigned traits;
	const char *followers, *region_type;
} leaves[LEAF_COUNT];

enum { MAX_LEAVES = 6 }; /* target teams distribute parallel for simd */

struct directive {
	enum leaf leaves[MAX_LEAVES];
	unsigned length;
	enum directive_shape shape;
	unsigned traits; /* of all its leaves */
	bool is_end, is_attribute;
	GArray *clauses;
	size_t position; /* of a pomp directive in its source */
};

/* Reads what follows the sentinel. Returns NULL for a directive that is not in the table or is malformed. */
struct directive *directive_parse(const char *text, bool pomp, bool fortran);
void directive_free(struct directive *directive);

/* Of the text of a Fortran directive that is not in the table: whether it ends a loop transformation such as `tile`, and
 * whether it applies to the statement after it. */
bool directive_ends_transformation(const char *text);
bool directive_takes_next_statement(const char *text);

/* Returns the first clause of that name. The directive may be NULL. */
const struct clause *directive_clause(const struct directive *directive, const char *name);

/* The name of a critical section or a user region, or NULL. */
const char *directive_name(const struct directive *directive);

/* Whether a directive, which may be NULL, starts with that leaf, or has one of those traits. */
static inline bool directive_is(const struct directive *directive, enum leaf leaf)
{
	return directive && directive->leaves[0] == leaf;
}

static inline bool directive_has_trait(const struct directive *directive, unsigned traits)
{
	return directive && (directive->traits & traits);
}

bool directive_has(const struct directive *directive, enum leaf leaf);

enum { MAX_LOOPS = 8 };

/* Returns how many nested loops belong to the directive; 0 if only the compiler can tell, or over MAX_LOOPS. */
unsigned directive_count_loops(const struct directive *directive);

#define DIRECTIVE_FOR_EACH(item, directive) VALUES_FOR_EACH (const struct clause, item, (directive)->clauses)

/* Reads a C++ attribute, such as [[omp::directive(for)]]. Returns its directives and sets `end`; or returns NULL, if it
 * is another attribute or holds a directive that must remain an attribute. */
GPtrArray *directive_parse_attribute(const char *text, const char **end);

#endif
