/* process_status.h: what /proc says of this process. A bare thread (bare_thread.h) may ask. */
#ifndef RUNTIME_CORE_SYSTEM_PROCESS_STATUS_H
#define RUNTIME_CORE_SYSTEM_PROCESS_STATUS_H

#include <stdbool.h>
#include <sys/types.h>

/* All zeros without /proc. */
struct process_status {
	long threads;
	uid_t user; /* the main thread's effective IDs */
	gid_t group;
};

struct process_status process_status(void);

/* Whether the main thread has ended and at most `others` threads are left. If so, `exit_status` is the main thread's. */
bool process_status_is_deserted(long others, int *exit_status);

#endif
