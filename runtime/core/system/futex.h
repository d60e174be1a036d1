/* futex.h: waiting for a word to change, without the C library. */
#ifndef RUNTIME_CORE_SYSTEM_FUTEX_H
#define RUNTIME_CORE_SYSTEM_FUTEX_H

#include <limits.h>
#include <linux/futex.h>

#include "runtime/core/system/clock.h"

enum futex_outcome {
	FUTEX_WOKEN, /* perhaps for no reason */
	FUTEX_TIMED_OUT,
	FUTEX_REFUSED, /* by a seccomp filter */
};

/* Sleeps while the word has this value, for at most `ns` unless that is 0. */
HOT_INLINE enum futex_outcome futex_await(_Atomic uint32_t *word, uint32_t value, uint64_t ns)
{
	struct timespec longest = {(time_t)(ns / CLOCK_SECOND), (long)(ns % CLOCK_SECOND)};
	long result = SYSTEM_CALL(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, ns ? &longest : NULL);
	return result == -ETIMEDOUT                               ? FUTEX_TIMED_OUT
	       : !result || result == -EAGAIN || result == -EINTR ? FUTEX_WOKEN
	                                                          : FUTEX_REFUSED;
}

HOT_INLINE void futex_wake_all(_Atomic uint32_t *word)
{
	SYSTEM_CALL(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

#endif
