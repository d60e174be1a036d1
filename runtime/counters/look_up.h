/* look_up.h: whether the kernel or PAPI counts a counter that the user named.
 *
 * The kernel's software events need no PAPI. Its generic hardware events stand in where PAPI does not know the CPU. */
#ifndef RUNTIME_COUNTERS_LOOK_UP_H
#define RUNTIME_COUNTERS_LOOK_UP_H

#include "runtime/counters/counter.h"

/* Fills in a counter that has only its name. */
const char *counter_look_up(struct counter *counter);

#endif
