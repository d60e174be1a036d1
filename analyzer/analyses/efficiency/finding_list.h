/* finding_list.h: keeps the costliest of the findings that are proposed. */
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

/* Returns a new finding, for the caller to give a title and a text; NULL if the cost is too small to be kept. */
struct finding *finding_list_propose(struct finding_list *list, const char *kind, double cost, uint32_t row,
                                     uint32_t code);

#endif
