/* exported.h: a record, in the environment, of the settings that tracerun translated from Extrae's. A nested tracerun
 * removes those settings before it translates again; otherwise they would pass for the user's, which take
 * precedence. */
#ifndef TRACERUN_EXTRAE_EXPORTED_H
#define TRACERUN_EXTRAE_EXPORTED_H

#include <glib.h>

/* Removes the recorded settings from the environment, except those that were changed since. Returns the whole
 * record. */
GVariantDict *exported_take_back(void);

/* NULL if the name is not there. */
const char *exported_find(GVariantDict *exported, const char *name);

void exported_remember(const char *name, const char *value);

#endif
