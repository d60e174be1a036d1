/* heartbeat.h: keeps the time in the live file, so that the trace of a killed process lasts until about when it died.
 * Its thread also does for the bare threads what the C library does for those that it knows. */
#ifndef RUNTIME_CORE_FILES_HEARTBEAT_H
#define RUNTIME_CORE_FILES_HEARTBEAT_H

#include <stdatomic.h>
#include <stdint.h>

#include "runtime/core/api.h"

/* Starts a thread that keeps storing the time in `ticks` until recording stops. Safe in a signal handler. */
void heartbeat_start(_Atomic uint64_t *ticks);

/* The beats so far: a coarse clock that costs one load. */
extern _Atomic uint32_t heartbeat_count CORE_API(heartbeat_count);

#endif
