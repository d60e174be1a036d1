/* run.h: what is compared of one run, from its trace or from the JSON of its profile. */
#ifndef ANALYZER_ANALYSES_COMPARE_RUN_H
#define ANALYZER_ANALYSES_COMPARE_RUN_H

#include "analyzer/read/trace.h"

/* In the order in which they are shown. */
enum run_table { RUN_CODE, RUN_SAMPLED, RUN_DEVICES, RUN_MPI, RUN_OTHER_CALLS, RUN_PATHS, RUN_STATES, RUN_TABLES };

/* The texts are interned. */
struct run_entry {
	enum run_table table;
	const char *kind, *name, *location; /* as in the profile */
	const char *identity;               /* all of these, without line numbers */
	uint64_t line;
	double calls;   /* NAN if they are not counted */
	double samples; /* 0 unless the time is from samples */
	double time;    /* of its slowest rank; from samples, a thread's mean. Exclusive, but for a call path */
};

enum { RUN_EFFICIENCIES = 3, RUN_STRETCHES = 8 };
extern const char *const run_efficiency_keys[RUN_EFFICIENCIES];

struct compared_run {
	const char *path;
	double runtime;
	uint32_t ranks, threads;
	double efficiencies[RUN_EFFICIENCIES]; /* NAN if unknown */
	GArray *entries;

	/* The time of the main loop's usual iterations, in consecutive stretches. Only a trace has these. */
	uint64_t iterations;
	size_t stretch_count;
	double stretches[RUN_STRETCHES];
};

/* Both exit if the build lacks Jansson. */

/* Reads the trace's window. */
struct compared_run run_from_trace(struct trace *trace);

/* Unless `whole` is set, MPI_Init and MPI_Finalize are left out. False after saying what is wrong with the file. */
bool run_from_profile(const char *path, bool whole, struct compared_run *run);

void run_clear(struct compared_run *run);

#endif
