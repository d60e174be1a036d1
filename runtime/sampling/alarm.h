/* alarm.h: signals the calling thread each time it has used so much CPU time, or made so many counts.
 *
 * Neither of its two sources interrupts a system call:
 *   - A timer on the thread's CPU time costs nothing while the thread sleeps, but is no finer than the kernel's tick.
 *     Newer kernels send its signal on the way back to user mode; on older ones it is only the last resort.
 *   - A perf event that leaves out the kernel has any period. The kernel stops and starts it at each sleep, which takes
 *     microseconds in a virtual machine, so a thread changes to the timer while it sleeps often. */
#ifndef RUNTIME_SAMPLING_ALARM_H
#define RUNTIME_SAMPLING_ALARM_H

#include <signal.h>
#include <stdbool.h>

#include "settings/sampling.h"

struct alarm {
	bool has_event, has_timer, is_on_timer;
	int fd, timer;
	uint64_t random;
	long sleeps;    /* the thread's, until its last signal */
	int64_t credit; /* nanoseconds of CPU time that sleeps have not used up */
};

/* These three return NULL, or why they failed. */

/* Says what all alarms count. Call it once, first. */
const char *alarm_configure(const struct sampling *sampling);
const char *alarm_open(struct alarm *alarm);

/* Opens a perf event whose overflow signals a thread. */
struct perf_event_attr;
const char *alarm_open_event(const struct perf_event_attr *event, int tid, int leader, int *fd);

void alarm_close(struct alarm *alarm);

static inline bool alarm_is_open(const struct alarm *alarm)
{
	return alarm->has_event || alarm->has_timer;
}

/* Whether the period is shorter than a timer's can be. */
bool alarm_needs_event(void);

/* The rest is safe in a signal handler. */

/* Starts an open alarm, or one whose signal was lost. */
void alarm_start(struct alarm *alarm);

/* How many periods have ended with this signal; 0 if the alarm did not send it. */
uint32_t alarm_periods(const struct alarm *alarm, const siginfo_t *signal);

/* Call it after each signal of the alarm's. False if the thread sleeps too often to be sampled unasked. */
bool alarm_go_on(struct alarm *alarm, uint32_t periods);

#endif
