/* steady.h: the change that runs show although the machine's pace varies between them. */
#ifndef ANALYZER_ANALYSES_COMPARE_STEADY_H
#define ANALYZER_ANALYSES_COMPARE_STEADY_H

#include "analyzer/analyses/compare/comparison.h"
#include "base/array.h"

/* The program's larger own code. Starts as zeros. */
struct steady_codes {
	ARRAY(struct compared_entry) entries;
	ARRAY(double) times; /* as in struct paced_times */
};

/* Takes any entry, with its time in each run of a side, or NULL. */
void steady_add(struct steady_codes *codes, const struct comparison *comparison, const struct compared_entry *entry,
                const double *before, const double *after);

/* Clears the codes. */
struct steady_change steady_find(struct steady_codes *codes, const struct comparison *comparison);

#endif
