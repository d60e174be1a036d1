/* message.h: tracerun's messages, one line each on standard error. */
#ifndef TRACERUN_MESSAGE_H
#define TRACERUN_MESSAGE_H

#include <glib.h>
#include <stdbool.h>

/* Every rank says it, since the first that fails may end the others. */
void message_error(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Only the job's first rank says it. */
void message_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Sets an error and returns false. */
bool message_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
