/* meter.h: one set of counters, running on the calling thread. */
#ifndef RUNTIME_COUNTERS_METER_H
#define RUNTIME_COUNTERS_METER_H

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/api.h"
#include "runtime/counters/papi.h"
#include "runtime/counters/user_read.h"

enum { MOST_COUNTERS = 16 };

/* Sorted by component. */
struct counter_set {
	size_t count;
	struct counter counters[MOST_COUNTERS];
};

/* What the kernel writes for METER_READ_FORMAT. Only the difference of the two times has a meaning here. */
enum { METER_READ_FORMAT = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING };
struct counter_values {
	long long count, enabled_ns, running_ns;
	long long values[MOST_COUNTERS];
};

struct meter {
	size_t fd_count, part_count;
	int fds[MOST_COUNTERS]; /* the kernel's counters, which come first */
	size_t page_count;      /* `fd_count` if all of them can be read in user mode, else 0 */
	event_page *pages[MOST_COUNTERS];
	struct {
		int event_set;
		size_t first;
	} parts[MOST_COUNTERS]; /* PAPI's, by component */
};

/* Call it in a hold or a constructor, since PAPI has cancellation points. Counts start at 0.
 * On failure nothing stays open, and `faulty` is the index of the counter at fault. */
const char *meter_open(struct meter *meter, const struct counter_set *set, size_t *faulty);
void meter_close(struct meter *meter);

/* Whether the thread ran, between two readings, where the kernel's counters do not count: on a CPU's other kind of core. */
HOT_INLINE bool meter_has_missed(const struct counter_values *earlier, const struct counter_values *later)
{
	enum { ROUNDING_NS = 1000 };
	return later->enabled_ns - later->running_ns > earlier->enabled_ns - earlier->running_ns + ROUNDING_NS;
}

/* Inline, since each return that follows a system call is mispredicted. It uses syscall because read is a cancellation
 * point, and the program expects none here. */
HOT_INLINE bool meter_read_kernel(const struct meter *meter, struct counter_values *counts)
{
	size_t done = 0;
	counts->enabled_ns = counts->running_ns = 0;
	while (done < meter->page_count &&
	       user_read(meter->pages[done], user_read_register, &counts->values[done], &counts->enabled_ns))
		done++;
	long bytes = (long)(offsetof(struct counter_values, values) + meter->fd_count * sizeof *counts->values);
	return done == meter->fd_count || syscall(SYS_read, meter->fds[0], counts, bytes) == bytes;
}

HOT_INLINE bool meter_read(const struct meter *meter, struct counter_values *counts)
{
	bool succeeded = meter_read_kernel(meter, counts);
	if (!meter->part_count)
		return succeeded;
	int cancellation;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
	for (size_t i = 0; succeeded && i < meter->part_count; i++)
		succeeded = papi_read(meter->parts[i].event_set, counts->values + meter->parts[i].first) == 0;
	pthread_setcancelstate(cancellation, NULL);
	return succeeded;
}

#endif
