/* statement.h: fixed-form and free-form lines as statements and directives. */
#ifndef INSTRUMENTER_REWRITE_FORTRAN_STATEMENT_H
#define INSTRUMENTER_REWRITE_FORTRAN_STATEMENT_H

#include "instrumenter/rewrite/model/source.h"

enum statement_kind { STATEMENT_CODE, STATEMENT_OMP, STATEMENT_POMP, STATEMENT_ACC };

struct statement {
	enum statement_kind kind;
	struct extent range; /* with its label and its semicolon */
	unsigned label;

	/* A directive's text after the sentinel. Code is in lower case, without blanks, with `"` for each string. */
	GString *text;
	GArray *positions; /* of each character of code */
};

/* Also changes the source's text: included files are put in place, and conditional lines become plain ones. */
GPtrArray *statement_read_all(struct source_file *source);

/* Where characters of a statement's text are in the source. */
struct extent statement_range(const struct statement *statement, const char *begin, const char *end);

#endif
