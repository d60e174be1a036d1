/* temporary.h: files that are removed when the command exits or is interrupted, unless they have been renamed. */
#ifndef TOOLS_COMMON_TEMPORARY_H
#define TOOLS_COMMON_TEMPORARY_H

#include <sys/types.h>

/* Creates a file whose name is `start`, a dot and six random letters. Returns its descriptor, or -1 with errno set. */
int temporary_create(const char *start, mode_t mode, const char **name);

/* Has a file or an empty folder removed likewise, before those that were named earlier. Takes over the name. */
void temporary_remove_at_exit(char *name);

#endif
