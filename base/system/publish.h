/* publish.h: files that are written under a temporary name, and appear under their own only when whole.
 * A function that returns an int gives 0 or an errno value. None allocates. */
#ifndef BASE_SYSTEM_PUBLISH_H
#define BASE_SYSTEM_PUBLISH_H

#include <stdbool.h>
#include <stddef.h>

#define PUBLISH_PART_SUFFIX ".part"

/* Creates or overwrites a temporary file, but not through a link. */
int publish_write(const char *temporary, const void *data, size_t size);

/* Renames the temporary file to `path`; but removes it if that fails, or if writing it ended in `error`. */
int publish_rename(const char *temporary, const char *path, int error);

/* Both steps, by way of `path` with PUBLISH_PART_SUFFIX. */
int publish_bytes(const char *path, const void *data, size_t size);

#endif
