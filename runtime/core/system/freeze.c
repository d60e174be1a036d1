#include "runtime/core/system/freeze.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/system/file.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/signals.h"

enum { MOST_SWEEPS = 8, NAP_NS = 250000000, THAW_NS = 1000000000 };

/* On x86-64 the kernel leaves the return from a handler to the process. */
#ifdef __x86_64__
enum { HAS_RESTORER = 0x04000000 };
__attribute__((visibility("hidden"))) void freeze_return(void);
__asm__(".pushsection .text; .globl freeze_return; .hidden freeze_return; nop; freeze_return: movq $15, %rax; syscall;"
        ".popsection");
#else
enum { HAS_RESTORER = 0 };
#define freeze_return NULL
#endif

static _Atomic uint64_t thaw_ns = UINT64_MAX;

static void stay_frozen(int number)
{
	(void)number;
	while (clock_kernel_ns() < thaw_ns)
		SYSTEM_CALL(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS});
}

static bool signal_thread(const char *name, void *count)
{
	long thread = strtol(name, NULL, 10);
	if (thread && thread != gettid())
		*(long *)count += SYSTEM_CALL(SYS_tgkill, getpid(), thread, SIGNAL_CANCEL) == 0;
	return true;
}

/* Threads often block every signal that they can, so this sends one that glibc lets no program block. */
void freeze_threads(void)
{
	signals_exchange_action(SIGNAL_CANCEL,
	                        &(struct signal_action){stay_frozen, SA_RESTART | SA_ONSTACK | HAS_RESTORER,
	                                                freeze_return, SIGNALS_ALL});
	/* A thread may start another just before it stops. */
	for (long sweeps = 0, before = -1, count = 0; count != before && sweeps < MOST_SWEEPS; sweeps++) {
		before = count;
		count = 0;
		file_list("/proc/self/task", signal_thread, &count);
	}
}

void freeze_end(void)
{
	thaw_ns = clock_kernel_ns() + THAW_NS;
}
