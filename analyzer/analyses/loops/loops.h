/* loops.h: the loops of a run, found from the repetition of a thread's calls and regions. */
#ifndef ANALYZER_ANALYSES_LOOPS_LOOPS_H
#define ANALYZER_ANALYSES_LOOPS_LOOPS_H

#include "analyzer/analyses/loops/marker.h"

enum { LOOPS_MOST = 5 };

/* The usual iterations are those with the commonest set of calls. Their figures are from about 2,000 at most. */
struct loop {
	struct marker marker;
	uint64_t iterations;
	uint64_t runs; /* how often the program runs a loop of that count; the rest describes the last time */
	uint64_t entries, usual_entries, most_entries; /* of the sequence: in the loop, and in one iteration */
	struct time_window span;
	uint64_t time;  /* its span; of an inner loop, only the time in its iterations */
	bool is_inner;  /* it is entered many times, by another loop */
	bool is_rhythm; /* it is only the recurrence of another loop's odd iterations */

	struct iteration_calls calls;
	double odd_calls;                  /* the mean count of the other iterations */
	double usual_share, ordered_share; /* of the iterations; the second have the commonest order of calls too */
	double mean, median, lower_quartile, upper_quartile;
	double decile, decile_error; /* the lowest, and half of its 95% confidence interval */
	bool has_even_work;          /* outside calls, where no waiting evens it out */
	double drift; /* the last quarter's median over the first's, less 1; 0 if the spread explains it */
};

/* Longest first. */
struct loops {
	const struct sequence *sequence;
	size_t count;
	struct loop items[LOOPS_MOST];
};

/* Call it once the sequence's model has finished. The result lasts as long as the model. A solver's runs are one loop. */
struct loops loops_find_in(const struct sequence *sequence);

/* The first threads of the first task and of the last. A master may have no loop, or not have been recorded. */
struct loop_search {
	const struct sequence *sequences[2];
};

struct loop_search loops_attach(struct model *model);

/* The same for the first of those that has a loop. It tells a solver's runs apart. */
struct loops loops_find(struct loop_search search);

/* Makes a pass of its own. Sets `model`, which must outlast the result. */
struct loops loops_read(struct trace *trace, struct model **model);

/* The time of some iterations. `last` may be beyond the loop's. */
struct time_window loops_window(const struct loops *loops, const struct loop *loop, uint64_t first, uint64_t last);

#endif
