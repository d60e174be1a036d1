/* exports.h: keeps the runtime's names visible in a program whose link hides names. Its libraries and plug-ins would
 * else start a second runtime, and call MPI past the wrappers. */
#ifndef INSTRUMENTER_LINK_EXPORTS_H
#define INSTRUMENTER_LINK_EXPORTS_H

#include "instrumenter/driver/driver.h"

/* Changes the user's --exclude-libs and --version-script among `words` to spare the runtime, and exports its names. */
void exports_add(const struct driver *driver, GPtrArray *words);

#endif
