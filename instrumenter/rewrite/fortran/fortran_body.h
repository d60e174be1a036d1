/* fortran_body.h: the half of the Fortran scanner that works within a procedure's executable part. */
#ifndef INSTRUMENTER_REWRITE_FORTRAN_FORTRAN_BODY_H
#define INSTRUMENTER_REWRITE_FORTRAN_FORTRAN_BODY_H

#include "instrumenter/rewrite/fortran/statement.h"

struct fortran_body *fortran_body_new(struct source_file *source, struct routine *routine, GError **error);

void fortran_body_add_statement(struct fortran_body *body, const struct statement *statement);

/* Takes over the directive. */
void fortran_body_add_directive(struct fortran_body *body, const struct statement *statement,
                                struct directive *directive);

/* For a directive such as END TILE, which belongs to the construct that the loop before it has ended. */
void fortran_body_end_transformation(struct fortran_body *body, const struct statement *statement);

/* Frees the body. `last` is its END or CONTAINS statement, if it has one. */
void fortran_body_finish(struct fortran_body *body, const struct statement *last);

#endif
