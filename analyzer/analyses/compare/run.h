/* run.h: what is compared of one run, from its trace or from the JSON of its profile. */
#ifndef ANALYZER_ANALYSES_COMPARE_RUN_H
#define ANALYZER_ANALYSES_COMPARE_RUN_H

#include "analyzer/read/trace.h"
#include "profile/row.h"

/* In the order in which they are shown. */
enum run_table { RUN_CODE, RUN_SAMPLED, RUN_DEVICES, RUN_MPI, RUN_OTHER_CALLS, RUN_PATHS, RUN_STATES, RUN_TABLES };

/* The key of a table in a profile's JSON, and where its rows are compared. The last has no key. */
extern const struct run_section {
	const char *key;
	enum run_table table;
} run_sections[];

/* The texts last. A call path has the name and location of its last function. */
struct run_entry {
	enum run_table table;
	uint32_t up;                        /* of a call path: how many entries earlier its parent is; 0 for a root */
	const char *kind, *name, *location; /* as in the profile */
	uint64_t line;
	uint64_t names, bare_names,
		file;   /* hashes: of the names along the path, the same without lines, and the file */
	double calls;   /* NAN if they are not counted */
	double samples; /* 0 unless the time is from samples */
	double time;    /* of its slowest rank; from samples, a thread's mean. Exclusive, but for a call path */
};

/* An entry with only its name and location. */
struct run_entry run_entry_named(const char *name, const char *location);

/* The name; of a call path, all its names. */
const char *run_entry_title(const struct run_entry *entry);

enum { RUN_EFFICIENCIES = 3, RUN_STRETCHES = 8 };
static const char *const run_efficiency_keys[RUN_EFFICIENCIES] = {"parallel_efficiency", "load_balance",
                                                                  "communication_efficiency"};

struct compared_run {
	const char *path;
	struct time_window span; /* of a trace; zeros for a profile */
	double runtime;
	uint32_t ranks;
	double efficiencies[RUN_EFFICIENCIES]; /* NAN if unknown */
	GArray *entries;
	double work; /* a thread's mean time in the state Running */

	/* The time of the main loop's usual iterations, in consecutive stretches. Only a trace has these. */
	uint64_t iterations;
	size_t stretch_count;
	double stretches[RUN_STRETCHES];
	double median, decile, decile_error; /* of one iteration; see struct loop */
};

/* With fewer iterations, `decile` tells too little. */
enum { RUN_LEAST_FOR_DECILE = 16 };

static inline const struct compared_run *run_at(const GArray *runs, guint index)
{
	return &g_array_index(runs, struct compared_run, index);
}

static inline double run_loop_time(const struct compared_run *run)
{
	double time = 0;
	for (size_t i = 0; i < run->stretch_count; i++)
		time += run->stretches[i];
	return time;
}

/* With room for that many entries at first. */
struct compared_run run_new(const char *path, size_t room);

/* `parent` is the index of a call path's parent, or NO_ITEM, and `thread_mean` the time of the mean thread. Returns the entry's index. */
uint32_t run_add(struct compared_run *run, struct run_entry entry, uint32_t parent, double thread_mean);

/* Call after the last entry. */
void run_finish(struct compared_run *run);

static inline void run_clear(struct compared_run *run)
{
	g_clear_pointer(&run->entries, g_array_unref);
}

#endif
