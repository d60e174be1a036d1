/* precompiled.h: precompiled headers. The scanner cannot read them, so a traced file uses the headers' text. */
#ifndef INSTRUMENTER_DRIVER_PRECOMPILED_H
#define INSTRUMENTER_DRIVER_PRECOMPILED_H

#include "instrumenter/command/invocation.h"

/* GCC uses a .gch file even if the header is not on the search path, as in Meson's builds, but preprocessing then
 * fails. Adds the paths of such headers to the failed command. Returns false if there are none. */
bool precompiled_find_texts(const struct command_line *command, GPtrArray *words);

/* CMake's precompiled header declares itself a system header, so the user's headers within it are marked as such too.
 * If the command line includes such a header, returns the real system folders, each ending in `/`; else NULL. */
GPtrArray *precompiled_find_system_folders(const struct invocation *invocation, enum source_language language);

#endif
