/* fortran_syntax.h: what kind of statement a text is. Texts are as in struct statement: lower case, no blanks. */
#ifndef INSTRUMENTER_REWRITE_FORTRAN_FORTRAN_SYNTAX_H
#define INSTRUMENTER_REWRITE_FORTRAN_FORTRAN_SYNTAX_H

#include "instrumenter/list.h"

/* Returns what follows whichever of the space-separated `keywords` the text starts with, or NULL. */
const char *fortran_after(const char *text, const char *keywords);

const char *fortran_skip_name(const char *text);

/* Returns what follows NAME: in a named construct, or else the text. */
const char *fortran_skip_construct_name(const char *text);

/* Returns what follows the bracket that `text` starts with, and its closing one. */
const char *fortran_skip_brackets(const char *text);

/* Keywords are not reserved, so ask this before looking for a keyword. */
bool fortran_is_assignment(const char *text);

/* Whether an assignment has the form of a statement function. */
bool fortran_may_define_function(const char *text);

bool fortran_is_specification(const char *text);

/* For a FUNCTION or SUBROUTINE statement, returns where the name starts; else NULL. */
const char *fortran_procedure_name(const char *text, bool *pure);

/* Adds where each label starts that the statement may branch to. */
void fortran_find_branches(const char *text, GPtrArray *labels);

#endif
