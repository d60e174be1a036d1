/* marker.h: a symbol that comes once in each iteration of a loop, and the iterations into which it cuts a sequence. */
#ifndef ANALYZER_ANALYSES_LOOPS_MARKER_H
#define ANALYZER_ANALYSES_LOOPS_MARKER_H

#include "analyzer/analyses/loops/repeat.h"

/* What comes between two entries of a symbol. */
struct continuation {
	uint64_t set;    /* a hash */
	uint64_t length; /* in a marker, 0 allows any */
};

struct marker {
	uint32_t symbol;
	uint32_t companions;             /* the other symbols that seem to come once with it */
	struct continuation followed_by; /* unless it is all zeros, only entries that it follows count */
	uint32_t skipped;     /* of the entries that count, so many lie between two that start an iteration */
	struct repeat repeat; /* unless it is all zeros, it alone gives the iterations */

	uint64_t first;        /* its position in the first iteration */
	uint64_t lead;         /* the entries of an iteration that come before it */
	bool starts_with_work; /* an iteration starts where the last one's last call ends, and not with its own first */
	float work;            /* what lies between two iterations' calls */
};

struct iteration {
	uint64_t number;     /* from 1 */
	uint64_t begin, end; /* positions */
	struct time_window time;
	bool is_last;
};

struct iteration_walk {
	const struct marker *marker;
	struct iteration iteration;
	uint64_t position, shortest, longest;
	uint64_t hashings;
	struct symbol_summary *summaries; /* NULL until the first hashing */
	struct sequence_reader ahead, reader;
};

/* Whether the symbol also comes elsewhere in an iteration. */
static inline bool marker_is_refined(const struct marker *marker)
{
	return marker->followed_by.set || marker->skipped || marker->repeat.count;
}

/* A step may make one exchange several times, with other data. If the bytes that the marker's iterations send go round in such a
 * cycle, this makes each cycle an iteration. */
void marker_join_cycle(const struct sequence *sequence, struct marker *marker);

struct marker marker_of_repeat(const struct sequence *sequence, struct repeat repeat);

/* The markers that are worth trying. The caller frees the array. */
GArray *markers_propose(const struct sequence *sequence);

struct iteration_walk *iteration_walk_new(const struct sequence *sequence, const struct marker *marker);
void iteration_walk_free(struct iteration_walk *walk);
typedef struct iteration_walk IterationWalk;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IterationWalk, iteration_walk_free)

/* Moves `walk->iteration` to the next one. False after the last. */
bool iteration_next(struct iteration_walk *walk);

/* What an iteration calls. Sends count only for the bytes, since partners may vary. */
struct iteration_calls {
	uint64_t set;   /* a hash of its distinct symbols */
	uint64_t order; /* a hash of its symbols in order, without repetitions in a row */
	uint64_t count; /* without those of I/O */
	double work;    /* before each of them */
	double bytes;   /* that it sends */
};

struct iteration_calls iteration_calls(struct iteration_walk *walk);

/* Whether the last iteration_calls met the symbol, which is not a send's. */
bool iteration_had(const struct iteration_walk *walk, uint32_t symbol);

#endif
