/* process.h: the life of a process's recording. It starts with the first event and ends at MPI_Finalize or exit. */
#ifndef RUNTIME_CORE_PROCESS_PROCESS_H
#define RUNTIME_CORE_PROCESS_PROCESS_H

#include "runtime/core/record/observer.h"
#include "runtime/core/run/recording.h"

/* Reads the settings and starts the clock, once. In a program that links the core, that happens before main. */
const struct settings *process_settings(void) CORE_API(process_settings);

/* Whether any thread has had a row. */
bool process_has_begun(void) CORE_API(process_has_begun);

/* The process's rank, and the number of ranks. Until MPI_Init they come from the launcher; without one, 0 and 1. */
uint32_t process_rank(void) CORE_API(process_rank);
uint32_t process_ranks(void) CORE_API(process_ranks);

/* The rest act on all threads. The caller's thread must not be acquired. */

void process_pause(bool paused) CORE_API(process_pause);

/* Changes to burst mode with this threshold, or with 0 to trace mode, on each thread at its next event. Devices' rows
 * keep the mode that they began in. It does nothing in profile mode. */
void process_keep_bursts(uint64_t shortest_ns) CORE_API(process_keep_bursts);

/* Both close what is open and complete the spool, once. The second can mark the run as cut short. */
void process_end_recording(void) CORE_API(process_end_recording);
void process_end_recording_as(enum cut_short why);

#endif
