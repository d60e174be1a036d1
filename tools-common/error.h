/* error.h: a failure that is passed up to the caller, for the commands that use GLib. */
#ifndef TOOLS_COMMON_ERROR_H
#define TOOLS_COMMON_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Sets `error`, unless an earlier failure has set it. `code` is the command's own. Returns false. */
bool error_set(GError **error, int code, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
