/* precompiled.h: precompiled headers. A file with directives is compiled from their text. */
#ifndef INSTRUMENTER_DRIVER_PRECOMPILED_H
#define INSTRUMENTER_DRIVER_PRECOMPILED_H

#include "instrumenter/driver/driver.h"

/* Makes a command that preprocesses give the text of each header. */
void precompiled_expand(GPtrArray *words);

/* GCC takes a .gch file even where its header is not to be found, as in Meson's builds. Makes a command that has failed
 * to preprocess find such headers. Returns false if there is none. */
bool precompiled_find_texts(const struct command *command, GPtrArray *words);

/* CMake's precompiled header calls itself a system header, so line markers say the same of the user's headers in it.
 * Where a header that the command line includes does that, returns the real system folders, each ending in `/`. */
GPtrArray *precompiled_find_system_folders(const struct driver *driver, enum language language);

#endif
