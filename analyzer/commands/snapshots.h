/* snapshots.h: makes a profile from the snapshots in a spool folder, for a job that ended before it wrote one. */
#ifndef ANALYZER_COMMANDS_SNAPSHOTS_H
#define ANALYZER_COMMANDS_SNAPSHOTS_H

#include <stdbool.h>

struct snapshot_counts {
	unsigned files, failures;
};

/* Writes a profile for each run, and says so. `output` is a trace's name, or NULL for the program's. */
struct snapshot_counts snapshots_merge(const char *spool, const char *output, bool keep);

#endif
