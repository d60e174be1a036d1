/* link.h: what a link needs beyond the user's arguments. */
#ifndef INSTRUMENTER_LINK_LINK_H
#define INSTRUMENTER_LINK_LINK_H

#include "instrumenter/driver/driver.h"

/* Whether an argument names a library that the runtime calls. link_add_runtime puts those after the runtime, and
 * leaves out Extrae's. */
bool link_comes_late(const struct argument *argument);

void link_add_runtime(const struct driver *driver, GPtrArray *words);

#endif
