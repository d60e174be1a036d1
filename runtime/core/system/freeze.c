#include "runtime/core/system/freeze.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/system/file.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/signals.h"

enum { MOST_SWEEPS = 8, NAP_NS = 250000000, THAW_NS = 1000000000, CRASH_DELAY_SECONDS = 5 };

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

static _Atomic uint64_t thaw_ns;

static void stay_frozen(int number)
{
	(void)number;
	while (clock_kernel_ns() < thaw_ns)
		SYSTEM_CALL(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS});
}

static struct signal_action set_handler(int number, void (*handler)(int number))
{
	return signals_exchange_action(number, &(struct signal_action){handler, SA_RESTART | SA_ONSTACK | HAS_RESTORER,
	                                                               freeze_return, SIGNALS_ALL});
}

static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
static struct signal_action crash_actions[sizeof crashes / sizeof *crashes];
static pid_t freezing_thread;

static void restore_crash_actions(void)
{
	for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
		signals_exchange_action(crashes[i], &crash_actions[i]);
}

/* On return the fault recurs, or abort raises its signal again. */
static void delay_crash(int number)
{
	if (gettid() != freezing_thread)
		stay_frozen(number);
	restore_crash_actions();
}

void freeze_on_crash(void)
{
	freezing_thread = gettid();
	thaw_ns = clock_kernel_ns() + CRASH_DELAY_SECONDS * CLOCK_SECOND;
	for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
		crash_actions[i] = set_handler(crashes[i], delay_crash);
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
	thaw_ns = UINT64_MAX;
	set_handler(SIGNAL_CANCEL, stay_frozen);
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
	restore_crash_actions();
}
