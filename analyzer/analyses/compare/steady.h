/* steady.h: the change that runs show although the machine's pace varies between them. */
#ifndef ANALYZER_ANALYSES_COMPARE_STEADY_H
#define ANALYZER_ANALYSES_COMPARE_STEADY_H

#include "analyzer/analyses/compare/figure.h"
#include "base/array.h"

struct steady_change {
	bool has_quickest;           /* there are enough runs or iterations */
	double quickest[SIDES];      /* runtimes; of a single run, if all its iterations were as quick as a tenth are */
	double own_code;             /* the sum of the changes that are beyond the noise at one pace */
	struct compared_entry cause; /* the largest of those in the direction of `quickest` */
	double cause_change;         /* 0 if there is none */
};

/* The program's larger own code. Starts as zeros, except for the first two. */
struct steady_codes {
	const GArray *const *runs; /* of each side */
	double runtime;            /* the mean before */
	ARRAY(struct compared_entry) entries;
	ARRAY(double) times; /* as in struct paced_times */
};

/* Takes any entry, with its time in each run of a side, or NULL. */
void steady_add(struct steady_codes *codes, const struct compared_entry *entry, const double *before,
                const double *after);

/* Clears the codes. */
struct steady_change steady_find(struct steady_codes *codes);

#endif
