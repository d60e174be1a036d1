/* file.h: whole files, and the wrapper's private folder for temporary ones. */
#ifndef INSTRUMENTER_FILE_H
#define INSTRUMENTER_FILE_H

#include "tools-common/error.h"

/* Returns a file's text, or NULL. */
char *file_read(const char *path);
const char *file_skip_byte_order_mark(const char *text);

char *file_without_suffix(const char *path);

/* A `size` of -1 takes a string. */
bool file_write(const char *path, const char *content, gssize size, GError **error);

void file_remove_folder(const char *folder);

/* Returns a path in the private folder, which is made on first use. The wrapper exits if no folder can be made. */
char *file_temporary(const char *name);
void file_remove_temporary(void);

#endif
