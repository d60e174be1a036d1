/* release.h: a program holds the core that it was linked with, but loads the libraries that are installed now. Their
 * names for each other differ between releases (api.h), so another release's libraries bring their own core, which must
 * then record nothing. */
#ifndef RUNTIME_CORE_RUN_RELEASE_H
#define RUNTIME_CORE_RUN_RELEASE_H

#include <stdbool.h>

#include "runtime/core/api.h"

/* Whether the process has another release's core before this one. Needs no constructor to have run. */
bool release_is_foreign(void) CORE_API(release_is_foreign);

#endif
