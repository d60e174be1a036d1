/* prescan.h: a quick look at a source and its headers, which spares most files the preprocessing step. */
#ifndef INSTRUMENTER_DRIVER_PRESCAN_H
#define INSTRUMENTER_DRIVER_PRESCAN_H

#include "instrumenter/command/invocation.h"

/* False if the input has nothing to trace. #if is not evaluated, so true may be a false alarm. */
bool prescan_may_trace(const struct invocation *invocation, const struct argument *input);

#endif
