/* split.h: a combined construct as nested parts that mean the same, with room for hooks between them. */
#ifndef INSTRUMENTER_REWRITE_SPLIT_H
#define INSTRUMENTER_REWRITE_SPLIT_H

#include "instrumenter/rewrite/hooks/writer.h"

struct split_part {
	enum leaf leaf;   /* the leaf whose hooks the part gets */
	const char *name; /* such as "for simd"; NULL for hooks without a directive */
	const char *clauses;
};

enum { MAX_PARTS = 3 }; /* parallel masked taskloop */

struct split {
	struct split_part parts[MAX_PARTS];
	unsigned length;
	bool is_whole;                       /* the last part is the construct as it was written */
	struct hoisted hoisted[MAX_HOISTED]; /* in the order of evaluation, from SLOT_HOISTED on */
	unsigned hoisted_count;
	const char *bounds[MAX_LOOPS]; /* what replaces each loop's bounds and step, or NULL */
};

/* `lenient` leaves out default(none), which only adds a check. */
void split_site(struct split *split, const struct source_file *source, const struct hook_site *site, bool lenient);

#endif
