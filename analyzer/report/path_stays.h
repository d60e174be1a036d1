/* path_stays.h: the critical path as the page draws it: on which row it is when. */
#ifndef ANALYZER_REPORT_PATH_STAYS_H
#define ANALYZER_REPORT_PATH_STAYS_H

#include "base/array.h"
#include "base/json.h"

struct path_stay {
	uint64_t from, to;
	uint32_t row;
};

/* The latest stay is first. Of very many, only the longest are kept. */
struct path_stays {
	ARRAY(struct path_stay) kept;
	uint64_t shortest;
};

struct graph;

/* Fills a struct path_stays that is all zeros, unless the graph is withheld. */
void path_stays_find(void *stays, const struct graph *graph);

/* Writes the path's members of a `Verdict`, and frees the stays. */
void path_stays_write(struct path_stays *stays, struct json *json);

#endif
