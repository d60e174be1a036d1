/* papi.h: all that is asked of PAPI. A build without it has papi_absent.c in place of papi.c. */
#ifndef RUNTIME_COUNTERS_PAPI_H
#define RUNTIME_COUNTERS_PAPI_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/counters/counter.h"

struct perf_event_attr;

/* Starts PAPI on first use. The text of a failure lasts until the next call. */
const char *papi_look_up(struct counter *counter);

bool papi_is_uncore(const struct counter *counter);

/* Describes the counter for perf_event_open. */
const char *papi_encode(const struct counter *counter, struct perf_event_attr *attributes, size_t size);

/* Starts counters of one component on the calling thread. On failure, `added` is the index of the one at fault. */
const char *papi_start(const struct counter *counters, size_t count, int *event_set, size_t *added);
void papi_stop(int event_set);

/* Returns 0 on success. */
int papi_read(int event_set, long long *values);

/* The calling thread is about to end. */
void papi_leave(void);

#endif
