/* c_statements.h: the half of the C and C++ scanner that works within a function. */
#ifndef INSTRUMENTER_REWRITE_C_C_STATEMENTS_H
#define INSTRUMENTER_REWRITE_C_C_STATEMENTS_H

#include "instrumenter/rewrite/c/token.h"

/* Scans what the bracket `open` encloses: a function's body, or an expression that may hold lambdas. */
void c_statements_scan(struct source_file *source, struct routine *routine, struct token *open, GError **error);

#endif
