/* object.h: changes to the symbols that an object, or an assembly file, refers to. */
#ifndef INSTRUMENTER_DRIVER_OBJECT_H
#define INSTRUMENTER_DRIVER_OBJECT_H

#include <stdbool.h>

/* Sends calls of the OpenMP library through the runtime: its barriers, and with `teams` also the calls that start a
 * team. The runtime defines each as tracecc_NAME. Returns false if the file cannot be changed. */
bool object_redirect_calls(const char *file, bool is_assembly, bool teams);

/* Whether an object needs the C++ library only for the personality routine, which unwinds its frames. */
bool object_needs_only_unwinding(const char *object);

/* Makes the personality routine optional. In a program without it nothing can throw.
 * Returns false if the object cannot be changed. */
bool object_weaken_unwinding(const char *object);

#endif
