/* metrics.h: the POP efficiencies of one trace, as BasicAnalysis defines them, and what is said about them. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_METRICS_H
#define ANALYZER_ANALYSES_EFFICIENCY_METRICS_H

#include "analyzer/analyses/efficiency/time_use.h"
#include "base/table.h"

/* The efficiencies of the threads' useful time, or of the ranks' time outside MPI. A figure that does not apply is NAN. */
struct efficiency_factors {
	double parallel, balance, communication;
};

struct metrics {
	char *trace;
	struct time_window span;
	uint64_t outside; /* the trace's time before and after the span */
	uint32_t ranks, workers, helpers, device_rows, monitors;
	bool lacks_threads; /* some threads were not traced, so only the ranks' figures are known */
	double runtime, useful;
	double ipc, frequency; /* of the intervals in which their counters were counted */
	double instructions;   /* of all the useful time, at the rate at which they were counted */
	double counted_share;  /* the share of the useful time in which the rarer of the two counters was counted */
	struct efficiency_factors all, mpi, openmp;
};

/* Whether the row counts in the efficiencies. Devices, monitors, helper threads and ranks that did not record do not. */
bool metrics_is_worker(const struct time_use *use, uint32_t row);

/* The caller frees `trace`. */
struct metrics metrics_compute(const struct time_use *use);

enum scaling { SCALING_STRONG, SCALING_WEAK };

/* A row for each trace. Several traces are compared with the one that has the fewest threads. */
struct table metrics_table(const struct metrics *metrics, size_t count, enum scaling scaling);

/* Sentences on why the efficiencies may mislead, which include the trace's own notes and its damage. */
GPtrArray *caveats_list(const struct time_use *use, const struct metrics *metrics);

/* The largest losses, largest first: kind, cost_ns (summed over the threads that it holds up), share (of all the threads'
 * time), rank, region, location, title, text. */
struct table findings_table(const struct time_use *use, const struct metrics *metrics);

#endif
