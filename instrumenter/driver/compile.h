/* compile.h: one source, from the user's text to a traced object. */
#ifndef INSTRUMENTER_DRIVER_COMPILE_H
#define INSTRUMENTER_DRIVER_COMPILE_H

#include "instrumenter/driver/driver.h"

/* Returns the exit status. If a link follows, the object is a temporary one and `input` is given its name. */
int compile_source(const struct driver *driver, struct argument *input);

#endif
