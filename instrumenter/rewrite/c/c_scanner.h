/* c_scanner.h: finds the functions, directives and statement ends of C and C++, from tokens alone. */
#ifndef INSTRUMENTER_C_SCANNER_H
#define INSTRUMENTER_C_SCANNER_H

#include "instrumenter/rewrite/source.h"

/* A scope in which a user region's guard can be declared. */
struct block {
	struct block *parent; /* NULL where no jump can come from outside, as in a function's or a construct's body */
	struct range inside;
	int depth;
	bool entered; /* a jump may bypass its beginning, and so the guard's initialisation */
	unsigned number, first_guard, end_guard;
};

bool c_scan(struct source *source, GError **error);

#endif
