/* paths.h: where the output and the spool go. The paths are absolute, since the program may change its folder. */
#ifndef RUNTIME_CORE_FILES_PATHS_H
#define RUNTIME_CORE_FILES_PATHS_H

#include <limits.h>
#include <stdbool.h>

extern struct output_paths {
	char start_folder[PATH_MAX], output[PATH_MAX], spool[PATH_MAX];
	bool replaces; /* the user named the output, so it replaces a file of that name */
} paths;

/* Follows the settings. False if a path is too long. */
bool paths_choose(void);

/* Makes the output STEM.TAG.prv, so that a forked or spawned process does not overwrite its parent's. */
void paths_tag_output(const char *tag);

/* Writes the path of this process's file in the spool folder. False if it is too long. */
bool paths_in_spool(char path[PATH_MAX], const char *suffix);

/* A path as messages give it: relative to the folder where the run started. */
const char *paths_shown(const char *path);

#endif
