/* clause.h: one clause of a directive, and the expressions in its argument. */
#ifndef INSTRUMENTER_REWRITE_MODEL_CLAUSE_H
#define INSTRUMENTER_REWRITE_MODEL_CLAUSE_H

#include "instrumenter/list.h"

struct clause {
	const char *name;     /* in lower case; empty for the parentheses after a directive's name */
	const char *argument; /* NULL without parentheses */
};

#define CLAUSE_IS(clause, ...) g_strv_contains((const char *[]){__VA_ARGS__, NULL}, (clause)->name)

/* Returns the clause as it is written in a directive, after a blank. */
const char *clause_spell(const struct clause *clause);

/* Returns what follows the argument's first colon, as in reduction(+ : list); NULL if it has none. */
const char *clause_after_colon(const struct clause *clause);

/* Returns the argument without its modifiers; empty if there is none. */
const char *clause_value(const struct clause *clause);

/* Returns a schedule's chunk size, or NULL. */
const char *clause_chunk(const struct clause *schedule);

/* Whether an expression is a short integer literal. */
bool clause_is_number(const char *expression);

/* Adds the interned variable of each item in a list, such as `a` of a[0:n]. The list ends at a colon. */
void clause_list_variables(const char *list, GPtrArray *variables);

/* Returns the first of `stops` outside brackets and quotes, or the end of the text. `::` is not a colon. */
const char *clause_find_delimiter(const char *text, const char *stops);

#endif
