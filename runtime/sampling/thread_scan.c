#include "runtime/sampling/thread_scan.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/common/kernel_event.h"
#include "runtime/core/record/background.h"
#include "runtime/sampling/alarm.h"
#include "runtime/sampling/alarm_signal.h"

/* The threads of MPI and of drivers mostly sleep, so they never reach LEAST_WORK_NS and get no row. */
enum { ROUND_NS = 20000000, LEAST_WORK_NS = 10000000 };

/* Further threads are watched when a place becomes free. */
enum { MOST_WATCHED = 128 };

enum { MOST_THREAD_IDS = 1 << 22 };

static _Atomic uint64_t skipped_ids[MOST_THREAD_IDS / 64];

static struct watched_thread {
	int tid, fd;
	bool is_wanted;
} watches[MOST_WATCHED];
static size_t watch_count;

void thread_scan_skip(bool skipped)
{
	unsigned tid = (unsigned)gettid() % MOST_THREAD_IDS;
	if (skipped)
		skipped_ids[tid / 64] |= 1ULL << tid % 64;
	else
		skipped_ids[tid / 64] &= ~(1ULL << tid % 64);
}

static bool is_skipped(unsigned tid)
{
	return skipped_ids[tid % MOST_THREAD_IDS / 64] >> tid % 64 & 1;
}

static void watch_thread(int tid)
{
	struct watched_thread *watch = watches;
	while (watch < watches + watch_count && watch->tid != tid)
		watch++;
	if (watch == watches + watch_count) {
		struct perf_event_attr attributes = kernel_event_attributes(kernel_event_named("perf::TASK-CLOCK"));
		attributes.sample_period = LEAST_WORK_NS;
		attributes.disabled = 1;
		if (watch_count == MOST_WATCHED || alarm_open_event(&attributes, tid, -1, &watch->fd))
			return;
		ioctl(watch->fd, PERF_EVENT_IOC_REFRESH, 1);
		watch->tid = tid;
		watch_count++;
	}
	watch->is_wanted = true;
}

/* opendir would call malloc, and so give this thread a heap of its own. */
static void list_threads(void)
{
	_Alignas(struct dirent64) char buffer[8192];
	int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return;
	for (long bytes; (bytes = syscall(SYS_getdents64, folder, buffer, sizeof buffer)) > 0;) {
		for (const char *next = buffer; next < buffer + bytes;
		     next += ((const struct dirent64 *)next)->d_reclen) {
			long tid = strtol(((const struct dirent64 *)next)->d_name, NULL, 10);
			if (tid > 0 && !is_skipped((unsigned)tid))
				watch_thread((int)tid);
		}
	}
	close(folder);
}

static void drop_unwanted(void)
{
	for (size_t i = watch_count; i--;) {
		if (watches[i].is_wanted) {
			watches[i].is_wanted = false;
		} else {
			kernel_event_close(watches[i].fd);
			watches[i] = watches[--watch_count];
		}
	}
}

static void scan(void)
{
	thread_scan_skip(true);
	while (background_sleep(ROUND_NS)) {
		list_threads();
		drop_unwanted();
	}
	drop_unwanted();
}

void thread_scan_start(void)
{
	background_start(scan);
	alarm_signal_retake();
}

bool thread_scan_has_sent(const siginfo_t *signal)
{
	return signal->si_code == POLL_HUP;
}

void thread_scan_repeat(const siginfo_t *signal)
{
	ioctl(signal->si_fd, PERF_EVENT_IOC_REFRESH, 1);
}
