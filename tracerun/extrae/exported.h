/* exported.h: what an earlier tracerun made of Extrae's settings, kept in TRACERUN_EXPORTED. A later one takes those settings
 * back before it translates anew, since they would pass for the user's own, which come first. */
#ifndef TRACERUN_EXTRAE_EXPORTED_H
#define TRACERUN_EXTRAE_EXPORTED_H

#include <glib.h>

/* Removes the earlier settings from the environment, but for those that were changed since. The dictionary has them by
 * name, and whatever else was remembered. */
GVariantDict *exported_take_back(void);

/* NULL if the name is not there. */
const char *exported_find(GVariantDict *exported, const char *name);

void exported_remember(const char *name, const char *value);

#endif
