/* Succeeds if this machine lets a user count: page faults or, with an argument, instructions. */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	(void)argv;
	struct perf_event_attr event = {.size = sizeof event,
	                                .type = argc > 1 ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
	                                .config = argc > 1 ? PERF_COUNT_HW_INSTRUCTIONS : PERF_COUNT_SW_PAGE_FAULTS,
	                                .exclude_kernel = 1};
	return syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) < 0;
}
