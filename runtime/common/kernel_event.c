#include "runtime/common/kernel_event.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Our descriptors are high: a program that closes all and opens its own must not get one that we still read. */
enum { FIRST_DESCRIPTOR = 256, HIGHEST_FIRST_DESCRIPTOR = 16384 };

#define SOFTWARE(config) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, -1
#define HARDWARE(config, preset) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config, preset

static const struct kernel_event events[] = {
	{"perf::TASK-CLOCK", "CPU time in ns", SOFTWARE(TASK_CLOCK)},
	{"perf::CPU-CLOCK", "CPU time in ns, by the CPU's timer", SOFTWARE(CPU_CLOCK)},
	{"perf::PAGE-FAULTS", "Page faults", SOFTWARE(PAGE_FAULTS)},
	{"perf::MINOR-FAULTS", "Page faults without I/O", SOFTWARE(PAGE_FAULTS_MIN)},
	{"perf::MAJOR-FAULTS", "Page faults with I/O", SOFTWARE(PAGE_FAULTS_MAJ)},
	{"perf::CONTEXT-SWITCHES", "Context switches", SOFTWARE(CONTEXT_SWITCHES)},
	{"perf::CPU-MIGRATIONS", "Moves to another CPU", SOFTWARE(CPU_MIGRATIONS)},
	{"perf::CYCLES", "Cycles", HARDWARE(CPU_CYCLES, -1)},
	{"perf::INSTRUCTIONS", "Instructions", HARDWARE(INSTRUCTIONS, -1)},
	{"perf::CACHE-REFERENCES", "Cache references", HARDWARE(CACHE_REFERENCES, -1)},
	{"perf::CACHE-MISSES", "Cache misses", HARDWARE(CACHE_MISSES, -1)},
	{"perf::BRANCHES", "Branches", HARDWARE(BRANCH_INSTRUCTIONS, -1)},
	{"perf::BRANCH-MISSES", "Mispredicted branches", HARDWARE(BRANCH_MISSES, -1)},
	{"PAPI_BR_MSP", "Cond br mspredictd", HARDWARE(BRANCH_MISSES, 46)},
	{"PAPI_TOT_INS", "Instr completed", HARDWARE(INSTRUCTIONS, 50)},
	{"PAPI_BR_INS", "Branches", HARDWARE(BRANCH_INSTRUCTIONS, 55)},
	{"PAPI_TOT_CYC", "Total cycles", HARDWARE(CPU_CYCLES, 59)},
};

const struct kernel_event *kernel_event_named(const char *name)
{
	for (const struct kernel_event *event = events; event < events + sizeof events / sizeof *events; event++)
		if (strcasecmp(event->name, name) == 0)
			return event;
	return NULL;
}

struct perf_event_attr kernel_event_attributes(const struct kernel_event *event)
{
	int in_kernel = event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
	                                                      event->config == PERF_COUNT_SW_CPU_MIGRATIONS);
	return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
	                                .type = event->type,
	                                .config = event->config,
	                                .exclude_kernel = !in_kernel,
	                                .exclude_hv = 1};
}

static const char *explain(int error, const struct perf_event_attr *attributes, int leader)
{
	switch (error) {
	case EACCES:
	case EPERM:
	case ENOSYS:
		return attributes->exclude_kernel ? "it is not permitted: kernel.perf_event_paranoid must be 2 or "
		                                    "less, and a container must allow perf_event_open"
		                                  : "it is not permitted: kernel.perf_event_paranoid must be 1 or less";
	case ENOENT:
	case ENODEV:
	case EOPNOTSUPP:
		return "this machine has no such hardware counter, as is usual in a virtual one";
	case EMFILE:
		return "too many files are open; raise ulimit -n";
	default:
		return error == EINVAL && leader >= 0
		               ? "the CPU cannot count it with the others; start another set with ;"
		               : strerror(error);
	}
}

const char *kernel_event_open(const struct perf_event_attr *attributes, int tid, int leader, int *fd)
{
	int low = *fd = (int)syscall(SYS_perf_event_open, attributes, tid, -1, leader, PERF_FLAG_FD_CLOEXEC);
	if (low < 0)
		return explain(errno, attributes, leader);
	long high = sysconf(_SC_OPEN_MAX) / 8 * 7;
	if ((*fd = fcntl(low, F_DUPFD_CLOEXEC, high < HIGHEST_FIRST_DESCRIPTOR ? high : HIGHEST_FIRST_DESCRIPTOR)) < 0)
		*fd = fcntl(low, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR);
	syscall(SYS_close, low);
	return *fd < 0 ? explain(EMFILE, attributes, leader) : NULL;
}

void kernel_event_close(int fd)
{
	if (ioctl(fd, PERF_EVENT_IOC_ID, &(uint64_t){0}) == 0)
		syscall(SYS_close, fd);
}
