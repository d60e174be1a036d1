/* link.h: what a link needs beyond the user's arguments. */
#ifndef INSTRUMENTER_LINK_LINK_H
#define INSTRUMENTER_LINK_LINK_H

#include "instrumenter/command/invocation.h"

/* Whether an argument names a library that the runtime calls. link_add_runtime puts such libraries after the
 * runtime. Extrae's libraries count too, and it leaves them out. */
bool link_follows_runtime(const struct argument *argument);

void link_add_runtime(const struct invocation *invocation, GPtrArray *words);

#endif
