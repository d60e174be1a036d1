/* run.h: what is compared of one run, from its trace or from the JSON of its profile. */
#ifndef ANALYZER_ANALYSES_COMPARE_RUN_H
#define ANALYZER_ANALYSES_COMPARE_RUN_H

#include "analyzer/read/trace.h"
#include "base/table.h"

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
static const char *const run_efficiency_keys[RUN_EFFICIENCIES] = {"parallel_efficiency", "load_balance",
                                                                  "communication_efficiency"};

struct compared_run {
	const char *path;
	struct time_window span; /* of a trace; zeros for a profile */
	double runtime;
	uint32_t ranks, threads;
	double efficiencies[RUN_EFFICIENCIES]; /* NAN if unknown */
	GArray *entries;

	/* The time of the main loop's usual iterations, in consecutive stretches. Only a trace has these. */
	uint64_t iterations;
	size_t stretch_count;
	double stretches[RUN_STRETCHES];
	double median, decile, decile_error; /* of one iteration; see struct loop */
};

/* Returns a profile's table, by its key in the profile's JSON. NULL is the summary, at the JSON's top level. */
typedef struct table run_table_source(const void *profile, const char *key);

/* Has the columns that run_read looks at. */
struct table run_empty_table(void);

/* Fills in a run that has only its path. Unless `whole` is set, MPI_Init and MPI_Finalize are left out. */
void run_read(struct compared_run *run, bool whole, run_table_source *table_of, const void *profile);

static inline void run_clear(struct compared_run *run)
{
	g_clear_pointer(&run->entries, g_array_unref);
}

#endif
