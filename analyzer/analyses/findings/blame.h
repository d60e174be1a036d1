/* blame.h: the ranks, threads and places that are behind a remedy's loss. */
#ifndef ANALYZER_ANALYSES_FINDINGS_BLAME_H
#define ANALYZER_ANALYSES_FINDINGS_BLAME_H

#include "analyzer/analyses/findings/remedies.h"

#define NO_RANK UINT32_MAX

/* How some time is spread over the ranks, or over one rank's threads. */
struct spread {
	uint32_t count, working; /* all of them, and those that have any of the time */
	uint32_t sharers;        /* those that the mean is of */
	uint32_t busy;           /* those that have more than a trace of the time */
	uint32_t largest;        /* the rank or thread that has most */
	double most, mean, sum;
	GArray *heavy;   /* of uint32_t: those that are nearer to the most than to the mean */
	GArray *by_time; /* of uint32_t: all, from the one that has most */
};

struct blame {
	/* The waits that the remedy shortens. */
	double waits, late_sends;  /* all, and those for a late sender */
	const struct cause *worst; /* has the worst of them; NULL if there is none */
	uint32_t late_place;       /* causes most of them */
	uint32_t late_rank;        /* causes most of them, or NO_RANK if no rank stands out */

	/* The time in the remedy's places. */
	uint32_t path_rank;           /* has most of that which is on the critical path */
	struct spread ranks, threads; /* the threads are those of `path_rank` */
};

struct blame blame_find(const struct evidence *evidence, const struct remedy *remedy);
void blame_clear(struct blame *blame);

#endif
