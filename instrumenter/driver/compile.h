/* compile.h: one source, from the user's text to a traced object. */
#ifndef INSTRUMENTER_DRIVER_COMPILE_H
#define INSTRUMENTER_DRIVER_COMPILE_H

#include "instrumenter/command/invocation.h"

/* Returns the exit status. If a link follows, the object is a temporary one and `input` is given its name. */
int compile_source(const struct invocation *invocation, struct argument *input);

#endif
