/* lookup.h: finds a counter by its name, among the kernel's events and PAPI's. */
#ifndef RUNTIME_COMMON_PERF_LOOKUP_H
#define RUNTIME_COMMON_PERF_LOOKUP_H

#include "runtime/common/perf/counter.h"

/* Fills in a counter that has only its name. */
const char *lookup_counter(struct counter *counter);

#endif
