/* finding_list.h: keeps the costliest of the findings that mpi_findings.c and thread_findings.c propose. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_FINDING_LIST_H
#define ANALYZER_ANALYSES_EFFICIENCY_FINDING_LIST_H

#include "analyzer/analyses/efficiency/metrics.h"
#include "analyzer/analyses/efficiency/phrase.h"

enum { MAX_FINDINGS = 5 };
#define NO_ROW UINT32_MAX

struct finding {
	const char *kind;
	double cost;   /* summed over the threads that lose time */
	uint32_t row;  /* the thread that is late or overloaded, or NO_ROW */
	uint32_t code; /* where to look; 0 if that is not known */
	struct label_location location;
	const char *title;
	GString *text;
};

struct finding_list {
	const struct time_use *use;
	const struct trace *trace;
	const struct metrics *metrics;
	struct phrases *phrases;
	struct finding best[MAX_FINDINGS]; /* the costliest first */
	size_t count;
};

/* Whether a cost is a large enough share of the run to be mentioned. */
bool finding_list_matters(const struct finding_list *list, double cost);

/* Returns a new finding, for the caller to give a text; NULL if the cost is too small to be kept. */
struct finding *finding_list_propose(struct finding_list *list, const char *kind, const char *title, double cost,
                                     uint32_t row, uint32_t code);

/* The code in which a late thread works longest beyond the mean of its peers. */
struct excess_work {
	uint32_t code;
	double time;
	bool alone; /* no peer runs it at all */
};

/* Adds the excess of the finding's row to the finding, if it explains a fair part of one peer's `wait`; else returns
 * zeros. The peers are the other ranks' first threads if `among_ranks`, else all other workers. */
struct excess_work finding_list_explain(struct finding_list *list, struct finding *finding, bool among_ranks,
                                        double wait);

/* The time that ranks lose in MPI calls and, with `compares_ends`, by finishing at different times. */
void mpi_findings_add(struct finding_list *list, bool compares_ends);

/* The time that threads lose to uneven work, serial code, OpenMP, I/O and accelerators. With `within_tasks`, a thread's
 * work is compared only with that of its own task's threads. */
void thread_findings_add(struct finding_list *list, bool within_tasks);

#endif
