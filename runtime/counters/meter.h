/* meter.h: one set of counters, running on the calling thread. */
#ifndef RUNTIME_COUNTERS_METER_H
#define RUNTIME_COUNTERS_METER_H

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/counters/papi.h"
#include "runtime/core/api.h"

enum { MOST_COUNTERS = 16 };

/* Sorted by component. */
struct counter_set {
	size_t count;
	struct counter counters[MOST_COUNTERS];
};

struct counter_values {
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

/* Call it in a hold or a constructor, since PAPI has cancellation points. Counts start at 0.
 * On failure nothing stays open, and `faulty` is the index of the counter at fault. */
const char *meter_open(struct meter *meter, const struct counter_set *set, size_t *faulty);
void meter_close(struct meter *meter);

/* The set must not be empty. Inline, since each return that follows a system call is mispredicted. It uses syscall
 * because read is a cancellation point, and the program expects none here. */
HOT_INLINE bool meter_read(const struct meter *meter, struct counter_values *counts)
{
	long bytes = (long)((meter->fd_count + 1) * sizeof(long long));
	if (!meter->part_count)
		return syscall(SYS_read, meter->fds[0], counts, bytes) == bytes;
	bool succeeded = !meter->fd_count || syscall(SYS_read, meter->fds[0], counts, bytes) == bytes;
	int cancellation;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
	for (size_t i = 0; succeeded && i < meter->part_count; i++)
		succeeded = papi_read(meter->parts[i].event_set, counts->values + meter->parts[i].first) == 0;
	pthread_setcancelstate(cancellation, NULL);
	return succeeded;
}

#endif
