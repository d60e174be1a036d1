/* metrics.h: the POP efficiencies of one trace, as BasicAnalysis defines them. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_METRICS_H
#define ANALYZER_ANALYSES_EFFICIENCY_METRICS_H

#include "analyzer/analyses/efficiency/time_use.h"
#include "base/table.h"

/* The efficiencies of the threads' useful time, or of the ranks' time outside MPI. A figure that does not apply is NAN. */
struct efficiency_factors {
	double parallel, balance, communication;
};

/* TALP's. Their product is the share of the threads' time that OpenMP does not lose. */
struct team_factors {
	double serial, balance, scheduling;
};

struct metrics {
	char *trace;
	const char *region; /* interned; NULL for the whole run */
	struct time_window span;
	uint64_t outside; /* the trace's time before and after the span */
	uint32_t ranks, workers, helpers, monitors;
	bool lacks_threads; /* some threads were not traced, so only the ranks' figures are known */
	double runtime, useful;
	double ipc, frequency; /* of the intervals in which their counters were counted */
	double instructions;   /* of all the useful time, at the rate at which they were counted */
	double counted_share;  /* the share of the useful time in which the rarer of the two counters was counted */
	double core_wait;      /* the most useful time that any thread spent waiting for a core; 0 if that is little */
	struct efficiency_factors all, mpi, openmp;
	struct team_factors teams;
	double ideal_runtime, serialisation,
		transfer; /* the last two are the factors of MPI's communication efficiency */
	struct device_times devices;
	double offload;
};

/* Whether the row counts in the efficiencies. Devices, monitors, helper threads and ranks that did not record do not. */
bool metrics_is_worker(const struct time_use *use, uint32_t row);

/* The caller frees `trace`. */
struct metrics metrics_compute(const struct time_use *use);

/* `most_outside` is the longest time of any rank outside MPI. */
void metrics_add_ideal(struct metrics *metrics, uint64_t ideal_runtime, uint64_t most_outside);

enum scaling { SCALING_STRONG, SCALING_WEAK };

struct scaling_factors {
	double speedup, computation, ipc, instructions, frequency;
};

struct scaling_factors metrics_compare(const struct metrics *run, const struct metrics *base, enum scaling scaling);

/* A row for each trace. Several traces are compared with the one that has the fewest threads. */
struct table metrics_table(const struct metrics *metrics, size_t count, enum scaling scaling);

#endif
