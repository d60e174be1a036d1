/* heartbeat.h: keeps the time in the live file, so that the trace of a killed process lasts until about when it died. */
#ifndef RUNTIME_CORE_FILES_HEARTBEAT_H
#define RUNTIME_CORE_FILES_HEARTBEAT_H

#include <stdatomic.h>
#include <stdint.h>

/* Starts a thread that keeps storing the time in `ticks` until recording stops. Safe in a signal handler. */
void heartbeat_start(_Atomic uint64_t *ticks);

#endif
