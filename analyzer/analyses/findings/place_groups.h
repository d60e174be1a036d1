/* place_groups.h: gathers weighted places into the few subtrees that hold most of the weight. */
#ifndef ANALYZER_ANALYSES_FINDINGS_PLACE_GROUPS_H
#define ANALYZER_ANALYSES_FINDINGS_PLACE_GROUPS_H

#include "analyzer/analyses/graph/path.h"

enum { GROUP_PARTS = 3 };

/* The share of a weight from which one part stands for the whole. */
#define NEARLY_ALL 0.9

struct place_group {
	bool *places; /* for each place, whether it is a member. The caller frees it */
	uint32_t top; /* the place that names the group; 0 if it is spread over the program */
	double weight;

	/* The heaviest codes, each by its heaviest place. An unused part has no weight. */
	struct group_part {
		uint32_t place;
		double weight;
	} parts[GROUP_PARTS];
};

/* What is left to be grouped. Each array has an item for each place. */
struct place_pool {
	const struct graph *graph;
	bool *places;
	double *weights;
	bool *is_unit; /* it is one piece of work, and is divided only if one part has nearly all its weight */
	const struct path_place *sums; /* if given, a group takes in what other ranks do in its place */
};

/* The deepest subtree that has a fair share of the pool's weight. */
struct place_group place_groups_heaviest(const struct place_pool *pool);

/* All of the pool. */
struct place_group place_groups_all(const struct place_pool *pool);

/* Finds the group's weight, top and parts anew, after a change to its members or to their weights. */
void place_groups_weigh(const struct graph *graph, struct place_group *group, double *weights);

void place_groups_remove(struct place_pool *pool, const struct place_group *group);

#endif
