/* graph.h: each row's work between the points at which it may wait, and what each such point depends on.
 *
 * extract/attach.h makes the graph in one pass over a trace. replay.h, causes.h and path.h walk it. */
#ifndef ANALYZER_ANALYSES_GRAPH_GRAPH_H
#define ANALYZER_ANALYSES_GRAPH_GRAPH_H

#include "analyzer/analyses/graph/ops.h"
#include "analyzer/read/trace.h"
#include "base/map.h"

/* ARRAY_ADD for the graph's allocators, which do not return without memory. */
#define GRAPH_ADD(allocator, array) \
	((void)ARRAY_RESERVE(allocator, array, (array).count + 1), &(array).items[(array).count++])

enum code_kind {
	CODE_NONE,   /* code 0: outside every other */
	CODE_BEFORE, /* the same, named by the MPI call or parallel region that follows it; in a team, by the barrier */
	CODE_PARALLEL, /* the body of a parallel region */
	CODE_LOOP,     /* any worksharing construct */
	CODE_TASK,
	CODE_LOCKED,   /* holding a lock, or in a critical section */
	CODE_FUNCTION, /* or a user region */
	CODE_SAMPLED, /* a function that samples found. Its line is the one with most of its samples, if one has over half */
	CODE_KERNEL, /* or a device's transfer */
	CODE_MEMORY, /* a recorded call of the allocator */
	CODE_IO,
	/* The rest is not the program's own work. */
	CODE_MPI,     /* a call from one line, or a polling loop */
	CODE_RUNTIME, /* a call or construct of OpenMP, pthreads or a device's library */
	CODE_TRACER,  /* a flush, or no state at all */
};

/* Something that takes time. With a `type` of 0, `value` is a state. */
struct graph_code {
	struct map_key key;
	enum code_kind kind;
	uint32_t type, line_type; /* for an MPI call with no line, `line` is the function that makes it: TYPE_CALLER */
	int64_t value, line;
	uint32_t line_lead; /* of a sampled function, in the majority vote for its line */
	uint32_t around;    /* the code in which it was first seen */
	bool in_team;       /* it was seen in a parallel region */
};

/* A code, as called along one path. A team's threads go on from the place of the thread that forked it. */
struct graph_place {
	uint32_t parent, code; /* a parent comes before its children */
	enum code_kind kind;
	bool in_team;
	uint32_t before; /* the place of the CODE_BEFORE that it names, or 0 */
};

struct graph {
	const struct trace *trace;
	struct time_window span;
	const char *withheld; /* NULL, or a clause on why the trace cannot support any figure from the graph */

	struct map codes;
	ARRAY(struct graph_place) places;
	struct op_list ops;
	uint32_t points; /* one more than the highest point's number */
	uint64_t *ends;  /* when each row's last operation ends */
	/* For each task, the collectives of all ranks that it made before the span and others in it. */
	uint64_t *missed_phases;
	uint32_t ending_row; /* of the tasks' first threads, the one that ends last */

	/* The best that any message achieved; 0 if none shows it. */
	double latency, ns_per_byte;
};

static inline const struct graph_code *graph_code(const struct graph *graph, uint32_t index)
{
	return (const struct graph_code *)graph->codes.items + index;
}

static inline uint64_t graph_runtime(const struct graph *graph)
{
	return graph->span.to - graph->span.from;
}

static inline bool code_is_own_work(enum code_kind kind)
{
	return kind <= CODE_IO;
}

/* GCC's loops with a static schedule show only as the code before their barrier, unless they were rewritten. */
static inline bool place_may_be_loop(const struct graph_place *place)
{
	return place->kind == CODE_LOOP || (place->kind == CODE_BEFORE && place->in_team);
}

void graph_clear(struct graph *graph);

/* Such as "solve", "loop", "MPI_Wait" or "the code before MPI_Allreduce". The caller frees it. */
char *graph_code_name(const struct graph *graph, uint32_t code);

/* Such as "function" or "mpi". */
const char *graph_code_kind_name(const struct graph *graph, uint32_t code);

/* The label of the code's source line, for label_location; NULL if there is none. */
const char *graph_code_line(const struct graph *graph, uint32_t code);

/* Whether the user means this code: by its name, with or without the details at its end, or by "file:line". */
bool graph_code_is_called(const struct graph *graph, uint32_t code, const char *name);

#endif
