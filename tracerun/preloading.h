/* preloading.h: the environment that brings the runtime into a program. */
#ifndef TRACERUN_PRELOADING_H
#define TRACERUN_PRELOADING_H

#include <glib.h>
#include <stdbool.h>

/* Returns what prevents preloading, as the end of a sentence about the program; NULL if nothing is known to. */
const char *preloading_obstacle(const char *path);

/* `record` is TRACECC_RECORD's set: a source that is off is not even loaded. Changes nothing if it fails. */
bool preloading_arrange(unsigned record, GError **error);

#endif
