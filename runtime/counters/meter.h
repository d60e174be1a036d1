/* meter.h: one set of counters, running on the calling thread. */
#ifndef RUNTIME_COUNTERS_METER_H
#define RUNTIME_COUNTERS_METER_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/counters/counter.h"

enum { MOST_COUNTERS = 16 };

/* Sorted by component. */
struct set {
	size_t count;
	struct counter counters[MOST_COUNTERS];
};

struct counts {
	long long header; /* the kernel writes here too */
	long long values[MOST_COUNTERS];
};

struct meter {
	size_t fd_count, part_count;
	int fds[MOST_COUNTERS]; /* the kernel's counters, which come first */
	struct {
		int event_set;
		size_t first;
	} parts[MOST_COUNTERS]; /* PAPI's, by component */
};

/* Counts start at 0. On failure nothing stays open, and `faulty` is the index of the counter at fault. */
const char *meter_open(struct meter *meter, const struct set *set, size_t *faulty);
void meter_close(struct meter *meter);

bool meter_read(const struct meter *meter, struct counts *counts);

#endif
