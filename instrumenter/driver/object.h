/* object.h: changes to the symbols that an object refers to. */
#ifndef INSTRUMENTER_DRIVER_OBJECT_H
#define INSTRUMENTER_DRIVER_OBJECT_H

#include <stdbool.h>

/* Whether an object needs the C++ library only for the personality routine, which unwinds its frames. */
bool object_needs_only_unwinding(const char *object);

/* Makes the personality routine optional. In a program without it nothing can throw.
 * Returns false if the object cannot be changed. */
bool object_weaken_unwinding(const char *object);

#endif
