/* split.h: a combined construct as nested parts that mean the same, with room for hooks between them. */
#ifndef INSTRUMENTER_SPLIT_H
#define INSTRUMENTER_SPLIT_H

#include "instrumenter/rewrite/source.h"

struct part {
	enum leaf leaf; /* whose hooks it gets */
	char *name;     /* such as "for simd" */
	GString *clauses;
};

enum { MAX_PARTS = 3 }; /* parallel masked taskloop */

/* Expressions that the combined construct evaluates once, and the parts would not. They go into variables first. */
enum hoist { HOIST_CONDITION, HOIST_CHUNK, HOIST_COUNT };

struct split {
	struct part parts[MAX_PARTS];
	unsigned length;
	char *hoisted[HOIST_COUNT];
};

/* `lenient` leaves out default(none), which only adds a check. */
void split_site(struct split *split, const struct site *site, bool fortran, bool lenient);
void split_clear(struct split *split);

#endif
