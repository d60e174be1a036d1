/* clock_sync.h: compares each clock of a job with rank 0's. */
#ifndef RUNTIME_CORE_PROCESS_CLOCK_SYNC_H
#define RUNTIME_CORE_PROCESS_CLOCK_SYNC_H

#include "base/transport.h"

/* All ranks call it. The lowest that reads each clock records the result; the others take no part in the messages. */
void clock_sync(struct transport *transport);

#endif
