/* replay.h: the runtime after some changes.
 *
 * A wait ends at the latest of its dependencies, plus the time that it really took beyond them, so with no change a replay
 * gives back the measured run. Each row carries several clocks, so that one walk prices several scenarios. */
#ifndef ANALYZER_ANALYSES_GRAPH_REPLAY_H
#define ANALYZER_ANALYSES_GRAPH_REPLAY_H

#include "analyzer/analyses/graph/ideal.h"

enum { REPLAY_SCENARIOS_AT_ONCE = 7, REPLAY_MAX_CHANGES = 32 };
#define EVERY_CODE UINT32_MAX

enum change_kind {
	CHANGE_SCALE, /* multiplies the time by `factor`; of a call or barrier, the time beyond waiting */
	CHANGE_BALANCE_RANKS,
	CHANGE_BALANCE_THREADS,
	CHANGE_OVERLAP, /* messages and tasks no longer wait for the work, which is still done */
	CHANGE_LOOSEN,  /* the same, and the team's threads share the work evenly */
	CHANGE_NO_WAIT, /* drops the dependencies of the kind `wait` that are seen in the code */
};

struct change {
	enum change_kind kind;
	uint32_t code;    /* EVERY_CODE stands for all the program's own work, and for all waits */
	const char *name; /* in place of `code`: every code that is called so */
	bool self;        /* else the program's own work inside the code changes too */
	double factor;
	enum wait_kind wait;
	const bool *places; /* NULL, or exactly the places that change, whatever `code`, `name` and `self` say */
	uint64_t *times;    /* NULL, or zeros that get each row's measured time in the work */

	/* A result of balancing threads: the share of the work that one thread did nearly alone between two barriers. */
	double share_alone;
};

/* What a message takes from its send to its arrival. Where ranks are on several nodes, only between nodes. */
struct network {
	bool is_ideal; /* MPI takes no time but the latency and transfers that are set here; see ideal.h */
	bool sets_latency, sets_bandwidth;
	double latency, ns_per_byte;
};

struct scenario {
	struct change *changes; /* at most REPLAY_MAX_CHANGES */
	size_t count;
	struct network network;

	/* The result. Only an ideal network's can be withheld. */
	uint64_t predicted;
	const char *withheld;
};

void graph_replay(const struct graph *graph, struct scenario *scenarios, size_t count);

#endif
