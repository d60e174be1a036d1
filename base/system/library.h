/* library.h: Tracecc's optional shared libraries, which no program depends on until it needs one. */
#ifndef BASE_SYSTEM_LIBRARY_H
#define BASE_SYSTEM_LIBRARY_H

#include <limits.h>
#include <stdbool.h>

/* Looks for a file in the folders where the loader looks for this program's or library's dependencies. */
bool library_find(const char *file, char path[PATH_MAX]);

/* Loads libtracecc-NAME.so, permanently, from the run path of the program or library that contains this function.
 * Returns a handle for dlsym, or NULL and a reason that lasts until the thread's next call. */
void *library_open(const char *name, const char **reason);
void *library_open_path(const char *path, const char **reason);

#endif
