/* snapshots.h: makes the profile of a job in profile mode that did not write its own, from its spool folder. */
#ifndef ANALYZER_COMMANDS_SNAPSHOTS_H
#define ANALYZER_COMMANDS_SNAPSHOTS_H

#include <stdbool.h>

struct snapshot_counts {
	unsigned files, failures;
};

/* Writes a profile for each run, and says so. `output` is a trace's name, or NULL for the program's. */
struct snapshot_counts snapshots_merge(const char *spool, const char *output, bool keep);

#endif
