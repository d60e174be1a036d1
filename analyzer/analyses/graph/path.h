/* path.h: the critical path. It is followed back from the end of the run, and moves at each wait to the row at fault. */
#ifndef ANALYZER_ANALYSES_GRAPH_PATH_H
#define ANALYZER_ANALYSES_GRAPH_PATH_H

#include "analyzer/analyses/graph/graph.h"

/* The time on the path of one row in one code, without the codes inside it. The times add up to the runtime. */
struct path_step {
	struct map_key key;
	uint32_t code, row;
	uint64_t time;
};

/* Waits are in none of these times. `time` less `mean` is the code's critical-path imbalance. */
struct path_code {
	uint64_t time;  /* on the path */
	uint64_t total; /* of all rows */
	uint64_t mean;  /* over the threads that work; for a kernel, over the queues that do */
};

struct path_place {
	uint64_t time, total; /* as of a code */
	uint64_t from, to;    /* the longest stretch on the path */
	uint64_t tasks;       /* that are ever there: bit 0 for the first; any other shares a bit with every 62nd */
};

struct critical_path {
	struct map steps;
	struct path_code *codes;
	struct path_place *places;
};

/* Gets each stay of the path on a row, the latest first. */
typedef void path_visitor(void *context, uint32_t row, uint64_t from, uint64_t to);

/* `visit` may be NULL. */
struct critical_path path_find(const struct graph *graph, path_visitor *visit, void *context);
void path_clear(struct critical_path *path);

#endif
