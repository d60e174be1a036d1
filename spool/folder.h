/* folder.h: the files in a spool folder. A process is known by the path of its events file. */
#ifndef SPOOL_FOLDER_H
#define SPOOL_FOLDER_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct spool_path {
	char text[PATH_MAX];
};

struct spool_path spool_live_path(const char *events, bool in_memory);
struct spool_path spool_left_path(const char *events, uint64_t run);

/* Whether the process is alive. It holds a lock on its events file, or else on its live file in the node's memory. */
bool spool_in_use(const char *events);

void spool_remove(const char *events, uint64_t run);

/* Calls `visit` with each events file, until it returns false. Returns 0 or an errno value. */
int spool_folder_visit(const char *folder, bool (*visit)(const char *events, void *context), void *context);

struct spool_command {
	char text[2 * PATH_MAX];
};

/* The command that merges a folder, quoted for a shell. */
struct spool_command spool_merge_command(const char *folder, const char *output);

#endif
