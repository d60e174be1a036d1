/* sets.h: TRACECC_COUNTERS, as the sets that this machine can count. */
#ifndef RUNTIME_COUNTERS_SETS_H
#define RUNTIME_COUNTERS_SETS_H

#include "runtime/counters/meter.h"

enum { MOST_SETS = 32 };

struct counter_sets {
	size_t count;
	struct counter_set all[MOST_SETS];
};

/* The counter of this type, or NULL. */
const struct counter *sets_find_counter(const struct counter_set *set, uint32_t type);

/* Tries each set on the calling thread. Says why a counter is left out; a set with none left is dropped. */
void sets_parse(struct counter_sets *sets, const char *text);

/* Puts the counters' labels in the trace, and notes on those left out. Needs an acquired thread. */
void sets_declare(const struct counter_sets *sets);

#endif
