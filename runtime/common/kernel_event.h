/* kernel_event.h: the events that Linux knows on every CPU, under PAPI's names, and perf_event_open. */
#ifndef RUNTIME_COMMON_KERNEL_EVENT_H
#define RUNTIME_COMMON_KERNEL_EVENT_H

#include <linux/perf_event.h>
#include <stdint.h>

struct kernel_event {
	const char *name, *description;
	uint32_t type, config;
	int preset;
};

/* NULL if there is none. */
const struct kernel_event *kernel_event_named(const char *name);

/* Counts in user mode only, unless the event happens only in the kernel. */
struct perf_event_attr kernel_event_attributes(const struct kernel_event *event);

/* Opens an event on a thread, which is the caller for `tid` 0, in the group of `leader` unless that is -1. */
const char *kernel_event_open(const struct perf_event_attr *attributes, int tid, int leader, int *fd);

/* Leaves the descriptor alone if the program has closed it and used the number again. */
void kernel_event_close(int fd);

#endif
