/* clock.h: the time of events, in ticks: the CPU's counter where the kernel trusts it, else nanoseconds. */
#ifndef RUNTIME_CORE_SYSTEM_CLOCK_H
#define RUNTIME_CORE_SYSTEM_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "runtime/core/api.h"
#include "runtime/libc/system_call.h"
#include "spool/format.h"

#define CLOCK_SECOND UINT64_C(1000000000)

extern bool clock_is_posix CORE_API(clock_is_posix);

uint64_t clock_monotonic_ns(void) CORE_API(clock_monotonic_ns);

/* The same by a system call, for where no library may be called. */
HOT_INLINE uint64_t clock_kernel_ns(void)
{
	struct timespec now = {0};
	SYSTEM_CALL(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * CLOCK_SECOND + (uint64_t)now.tv_nsec;
}

/* The ticks, unless `clock_is_posix`. */
HOT_INLINE uint64_t clock_counter(void)
{
#if defined(__x86_64__)
	return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
	uint64_t ticks;
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
#else
	return clock_monotonic_ns();
#endif
}

HOT_INLINE uint64_t clock_ticks(void)
{
	return LIKELY(!clock_is_posix) ? clock_counter() : clock_monotonic_ns();
}

/* The present, both in ticks and in nanoseconds of a real time that never steps. */
struct spool_instant clock_instant(void) CORE_API(clock_instant);

/* The rate so far. Use it only within a hold (hold.h), which guards the program's floating-point state. */
double clock_ticks_per_ns(void);

/* A duration in ticks, at the rate so far, for thresholds and periods. It uses only integers, so needs no hold. */
uint64_t clock_ticks_in(uint64_t ns) CORE_API(duration_ticks);

/* The kernel's ID for the clock of a thread's CPU time: the thread's ID, inverted, above three bits for its kind. */
static inline clockid_t clock_of_thread(long thread)
{
	enum { THREAD_CPU_CLOCK = 6 };
	return (clockid_t)(~(unsigned)thread << 3 | THREAD_CPU_CLOCK);
}

/* Chooses the clock and returns the first instant. */
struct spool_instant clock_start(bool force_posix);

/* A number that is equal for processes whose ticks come from the same clock. */
uint64_t clock_identity(const char *host);

#endif
