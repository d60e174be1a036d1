/* alarm.h: signals the calling thread once, after so much of its CPU time or so many counts.
 *
 * A perf event that leaves out the kernel fires only in user mode, so it never interrupts a system call. Where perf is
 * not permitted, a POSIX timer on the thread's CPU time stands in, which is no finer than the kernel's tick. */
#ifndef RUNTIME_SAMPLING_ALARM_H
#define RUNTIME_SAMPLING_ALARM_H

#include <signal.h>
#include <stdbool.h>
#include <time.h>

#include "settings/sampling.h"

/* Programs rarely use it, and it is ignored by default: one that is left over after exec or a reset does no harm. */
enum { ALARM_SIGNAL = SIGURG };

struct alarm {
	enum { ALARM_CLOSED, ALARM_EVENT, ALARM_TIMER } kind;
	int fd;
	timer_t timer;
	uint64_t random;
};

/* These three return NULL, or why they failed. */

/* Says what all alarms count. Call it once, first. */
const char *alarm_configure(const struct sampling *sampling);
const char *alarm_open(struct alarm *alarm);

/* Opens a perf event whose overflow signals a thread. */
struct perf_event_attr;
const char *alarm_open_event(const struct perf_event_attr *event, int tid, int *fd);

void alarm_close(struct alarm *alarm);

/* These two are safe in a signal handler. */

/* The period varies by up to a quarter either way, so that samples do not keep step with a loop. */
void alarm_set(struct alarm *alarm);
bool alarm_has_sent(const struct alarm *alarm, const siginfo_t *signal);

#endif
