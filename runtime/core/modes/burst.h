/* burst.h: burst mode: a row's words pass through the filter in its slot on their way to the events file. A process may
 * switch between this mode and trace mode while it records. */
#ifndef RUNTIME_CORE_MODES_BURST_H
#define RUNTIME_CORE_MODES_BURST_H

#include "runtime/core/record/row.h"

/* Chooses burst mode with this threshold, or with 0 trace mode, and alerts the rows. Needs the lock. */
void burst_choose(uint64_t shortest_ns);

/* On the row's own thread: changes its mode or its threshold, if another has been chosen. */
void burst_follow_choice(struct thread *thread);

#endif
