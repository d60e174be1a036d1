#include "runtime/sampling/alarm.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/system/library.h"
#include "runtime/common/kernel_event.h"
#include "runtime/core/system/clock.h"
#include "runtime/counters/hooks.h"
#include "runtime/sampling/alarm_signal.h"

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

/* With a shorter period, the rest of the signal handler would trigger the next sample. */
enum { LEAST_FAST_PERIOD = 50000, LEAST_HARDWARE_PERIOD = 1000 };

/* A sleep costs an event a few percent of the first. A thread keeps its source until it has had the second time to spare, or
 * lacks it. */
enum { WORK_PER_SLEEP_NS = 200000, MOST_CREDIT_NS = 50000000 };

static struct perf_event_attr attributes;
static uint64_t period, tick;
static bool counts_time, timer_is_safe, is_unasked;

/* From these versions on, Linux has CONFIG_POSIX_CPU_TIMERS_TASK_WORK. */
static bool kernel_defers_timers(void)
{
	struct utsname kernel;
	if (uname(&kernel) != 0)
		return false;
	return (strcmp(kernel.machine, "x86_64") == 0 && strverscmp(kernel.release, "5.10") >= 0) ||
	       (strcmp(kernel.machine, "aarch64") == 0 && strverscmp(kernel.release, "5.16") >= 0);
}

/* Only a counter that the user names can need PAPI, so only then is it loaded. */
static const char *describe_counter(const char *name)
{
	const struct kernel_event *event = kernel_event_named(name);
	if (event && event->type == PERF_TYPE_SOFTWARE) {
		attributes = kernel_event_attributes(event);
		return NULL;
	}
	const char *failure;
	void *library = library_open("counters", &failure);
	counter_describer *describe = library ? (counter_describer *)dlsym(library, COUNTER_DESCRIBER) : NULL;
	return describe ? describe(name, &attributes, sizeof attributes) : library ? dlerror() : failure;
}

const char *alarm_configure(const struct sampling *sampling)
{
	const char *failure = describe_counter(*sampling->counter ? sampling->counter : "perf::TASK-CLOCK");
	if (failure)
		return failure;

	struct timespec resolution = {0};
	clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
	tick = (uint64_t)resolution.tv_nsec;
	bool is_software = attributes.type == PERF_TYPE_SOFTWARE;
	counts_time = is_software && attributes.config <= PERF_COUNT_SW_TASK_CLOCK;
	timer_is_safe = counts_time && kernel_defers_timers();
	is_unasked = sampling->is_automatic;
	attributes.sample_period = period = sampling->period;
	attributes.disabled = 1;
	if (!attributes.exclude_kernel)
		return "it counts in the kernel, where a sample would make a system call fail";
	if (counts_time && period < LEAST_FAST_PERIOD)
		return "a clock's period must be 50000 or more";
	return !is_software && period < LEAST_HARDWARE_PERIOD ? "a hardware counter's period must be 1000 or more"
	                                                      : NULL;
}

bool alarm_needs_event(void)
{
	return !counts_time || period < tick;
}

const char *alarm_open_event(const struct perf_event_attr *event, int tid, int leader, int *fd)
{
	const char *failure = kernel_event_open(event, tid, leader, fd);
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
	long result = SYSTEM_CALL(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &alarm->timer);
	alarm->has_timer = result == 0;
	return result ? strerror((int)-result) : NULL;
}

/* Yielding the core costs an event as much as sleeping does. */
static long count_sleeps(void)
{
	struct rusage usage = {0};
	SYSTEM_CALL(SYS_getrusage, RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

const char *alarm_open(struct alarm *alarm)
{
	const char *failure = NULL;
	*alarm = (struct alarm){.random = clock_ticks(), .credit = MOST_CREDIT_NS};
	if (!timer_is_safe || alarm_needs_event()) {
		failure = alarm_open_event(&attributes, gettid(), -1, &alarm->fd);
		alarm->has_event = !failure;
		alarm->sleeps = count_sleeps();
	}
	if (timer_is_safe || (failure && counts_time && !is_unasked))
		failure = open_timer(alarm);
	alarm->is_on_timer = !alarm->has_event;
	return alarm_is_open(alarm) ? NULL : failure;
}

void alarm_close(struct alarm *alarm)
{
	struct alarm closing = *alarm;
	alarm->has_event = alarm->has_timer = false;
	if (closing.has_event)
		kernel_event_close(closing.fd);
	if (closing.has_timer)
		SYSTEM_CALL(SYS_timer_delete, closing.timer);
}

static struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){(time_t)(ns / CLOCK_SECOND), (long)(ns % CLOCK_SECOND)};
}

static void set_timer(const struct alarm *alarm, uint64_t first, uint64_t interval)
{
	struct itimerspec times = {timespec_of(interval), timespec_of(first)};
	SYSTEM_CALL(SYS_timer_settime, alarm->timer, 0, &times, NULL);
}

/* A timer's first period is random, so that a short thread has its share of samples. An event's periods vary by up to a
 * quarter either way, so that samples do not keep step with a loop. */
void alarm_start(struct alarm *alarm)
{
	uint64_t random = hash_word(0, alarm->random++);
	if (alarm->has_timer && alarm->is_on_timer) {
		set_timer(alarm, 1 + random % period, period);
	} else if (alarm->has_event) {
		uint64_t next = period - period / 4 + random % (period / 4 * 2 + 1);
		ioctl(alarm->fd, PERF_EVENT_IOC_PERIOD, &next);
		ioctl(alarm->fd, PERF_EVENT_IOC_REFRESH, 1);
	}
}

uint32_t alarm_periods(const struct alarm *alarm, const siginfo_t *signal)
{
	if (signal->si_code != SI_TIMER)
		return signal->si_code == POLL_HUP && alarm->has_event && signal->si_fd == alarm->fd;
	bool is_ours = alarm->has_timer && alarm->is_on_timer && signal->si_value.sival_ptr == alarm;
	return is_ours ? 1 + (uint32_t)signal->si_overrun : 0;
}

bool alarm_go_on(struct alarm *alarm, uint32_t periods)
{
	bool was_on_timer = alarm->is_on_timer;
	if (alarm->has_event && counts_time) {
		long sleeps = count_sleeps();
		int64_t credit =
			alarm->credit + (int64_t)(periods * period) - (sleeps - alarm->sleeps) * WORK_PER_SLEEP_NS;
		alarm->sleeps = sleeps;
		alarm->credit = MAX(0, MIN(credit, MOST_CREDIT_NS));
		if (alarm->has_timer)
			alarm->is_on_timer = was_on_timer ? credit < MOST_CREDIT_NS : credit < 0;
		else if (credit < 0 && is_unasked)
			return false;
	}
	if (was_on_timer && !alarm->is_on_timer)
		set_timer(alarm, 0, 0);
	if (!was_on_timer || !alarm->is_on_timer)
		alarm_start(alarm);
	return true;
}
