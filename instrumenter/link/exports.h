/* exports.h: keeps the runtime's names visible in a program whose link hides names. Otherwise the program's
 * libraries and plug-ins would start a second runtime, and their MPI calls would bypass the MPI wrappers. */
#ifndef INSTRUMENTER_LINK_EXPORTS_H
#define INSTRUMENTER_LINK_EXPORTS_H

#include "instrumenter/command/invocation.h"

/* Changes the user's --exclude-libs and --version-script among `words` so that they do not hide the runtime. */
void exports_add(const struct invocation *invocation, GPtrArray *words);

#endif
