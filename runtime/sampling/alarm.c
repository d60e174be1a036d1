#include "runtime/sampling/alarm.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/hash.h"
#include "runtime/common/perf/kernel_event.h"
#include "runtime/common/perf/look_up.h"
#include "runtime/common/perf/papi.h"
#include "runtime/core/system/clock.h"

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

/* With a shorter period, the rest of the signal handler would trigger the next sample. */
enum { LEAST_FAST_PERIOD = 50000, LEAST_HARDWARE_PERIOD = 1000 };

static struct perf_event_attr attributes;
static uint64_t period;
static bool counts_time;

const char *alarm_configure(const struct sampling *sampling)
{
	struct counter counter = {0};
	snprintf(counter.name, sizeof counter.name, "%s", *sampling->counter ? sampling->counter : "perf::TASK-CLOCK");
	const char *failure = counter_look_up(&counter);
	if (!failure && counter.event)
		attributes = kernel_event_attributes(counter.event);
	else if (failure || (failure = papi_encode(&counter, &attributes, sizeof attributes)))
		return failure;

	bool is_software = attributes.type == PERF_TYPE_SOFTWARE;
	counts_time = is_software && attributes.config <= PERF_COUNT_SW_TASK_CLOCK;
	attributes.sample_period = period = sampling->period;
	attributes.disabled = 1;
	if (!attributes.exclude_kernel)
		return "it counts in the kernel, where a sample would make a system call fail";
	if (counts_time && period < LEAST_FAST_PERIOD)
		return "a clock's period must be 50000 or more";
	return !is_software && period < LEAST_HARDWARE_PERIOD ? "a hardware counter's period must be 1000 or more"
	                                                      : NULL;
}

const char *alarm_open_event(const struct perf_event_attr *event, int tid, int *fd)
{
	const char *failure = kernel_event_open(event, tid, -1, fd);
	if (!failure && (fcntl(*fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) != 0 ||
	                 fcntl(*fd, F_SETSIG, ALARM_SIGNAL) != 0 || fcntl(*fd, F_SETFL, O_ASYNC) != 0)) {
		failure = strerror(errno);
		kernel_event_close(*fd);
	}
	return failure;
}

static const char *open_timer(struct alarm *alarm)
{
	struct sigevent event = {
		.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = ALARM_SIGNAL, .sigev_value.sival_ptr = alarm};
	event.sigev_notify_thread_id = gettid();
	if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &alarm->timer) != 0)
		return strerror(errno);
	alarm->kind = ALARM_TIMER;
	return NULL;
}

const char *alarm_open(struct alarm *alarm)
{
	*alarm = (struct alarm){.random = clock_ticks()};
	const char *failure = alarm_open_event(&attributes, gettid(), &alarm->fd);
	if (!failure)
		alarm->kind = ALARM_EVENT;
	return failure && counts_time ? open_timer(alarm) : failure;
}

void alarm_close(struct alarm *alarm)
{
	if (alarm->kind == ALARM_EVENT)
		kernel_event_close(alarm->fd);
	else if (alarm->kind == ALARM_TIMER)
		timer_delete(alarm->timer);
	alarm->kind = ALARM_CLOSED;
}

void alarm_set(struct alarm *alarm)
{
	uint64_t next = period - period / 4 + hash_word(0, alarm->random++) % (period / 4 * 2 + 1);
	if (alarm->kind == ALARM_EVENT) {
		ioctl(alarm->fd, PERF_EVENT_IOC_PERIOD, &next);
		ioctl(alarm->fd, PERF_EVENT_IOC_REFRESH, 1);
	} else if (alarm->kind == ALARM_TIMER) {
		struct itimerspec once = {.it_value = {(time_t)(next / 1000000000), (long)(next % 1000000000)}};
		timer_settime(alarm->timer, 0, &once, NULL);
	}
}

bool alarm_has_sent(const struct alarm *alarm, const siginfo_t *signal)
{
	if (signal->si_code == SI_TIMER)
		return alarm->kind == ALARM_TIMER && signal->si_value.sival_ptr == alarm;
	return signal->si_code == POLL_HUP && alarm->kind == ALARM_EVENT && signal->si_fd == alarm->fd;
}
