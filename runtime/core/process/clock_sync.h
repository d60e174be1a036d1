/* clock_sync.h: compares each clock of a job with rank 0's. */
#ifndef RUNTIME_CORE_PROCESS_CLOCK_SYNC_H
#define RUNTIME_CORE_PROCESS_CLOCK_SYNC_H

#include "base/transport.h"

/* All ranks call it. Of the ranks that share a clock, only the lowest exchanges times and records the offset. */
void clock_sync(struct transport *transport);

#endif
