/* duration.h: nanoseconds as ticks, in integer arithmetic, which cannot raise the program's floating-point flags. */
#ifndef RUNTIME_CORE_SYSTEM_DURATION_H
#define RUNTIME_CORE_SYSTEM_DURATION_H

#include <stdint.h>

#include "runtime/core/api.h"

/* At the clock's rate so far, which is good enough for thresholds and periods. */
uint64_t duration_ticks(uint64_t ns) CORE_API(duration_ticks);

#endif
