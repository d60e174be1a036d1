/* fortran_reader.h: fixed-form and free-form lines as statements and directives. */
#ifndef INSTRUMENTER_FORTRAN_READER_H
#define INSTRUMENTER_FORTRAN_READER_H

#include "instrumenter/rewrite/source.h"

enum statement_kind { STATEMENT_CODE, STATEMENT_OMP, STATEMENT_POMP };

struct statement {
	enum statement_kind kind;
	struct range range; /* with its label and its semicolon */
	unsigned label;

	/* A directive's text after the sentinel. Code is in lower case, without blanks, and with `"` for each string. */
	GString *text;
	GArray *positions; /* of each character of code */
};

/* First changes the text: included files are put in place, and conditional lines become plain ones. */
GPtrArray *fortran_read(struct source *source);

/* Where characters of a statement's text are in the source. */
struct range statement_range(const struct statement *statement, const char *begin, const char *end);

#endif
