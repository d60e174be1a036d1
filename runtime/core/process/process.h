/* process.h: the life of a process's recording. It starts with the first event and ends at MPI_Finalize or exit. */
#ifndef RUNTIME_CORE_PROCESS_PROCESS_H
#define RUNTIME_CORE_PROCESS_PROCESS_H

#include "runtime/core/record/observer.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/recording.h"

/* Reads the settings and starts the clock, once. In a program that links the core, that happens before main. */
const struct settings *process_settings(void) CORE_API(process_settings);

/* The rest act on all threads. The caller's thread must not be acquired. */

void process_pause(bool paused) CORE_API(process_pause);

/* Changes to burst mode with this threshold, or with 0 to trace mode, on each thread at its next event. Devices' rows
 * keep the mode that they began in. It does nothing in profile mode. */
void process_keep_bursts(uint64_t shortest_ns) CORE_API(process_keep_bursts);

/* Closes what is open and completes the spool, once. Unless `why` is 0, the run is marked as cut short. */
void process_end_recording(enum cut_short why) CORE_API(process_end_recording);

#endif
