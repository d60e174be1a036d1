/* signals.h: the calling thread's signals, as the kernel's sets of 64 bits. These calls keep errno. */
#ifndef RUNTIME_CORE_SYSTEM_SIGNALS_H
#define RUNTIME_CORE_SYSTEM_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "runtime/libc/system_call.h"

/* glibc keeps two signals for itself, and lets no program block them. One cancels a thread. The other goes to every
 * thread at setuid, which waits until all have handled it. */
enum { SIGNAL_CANCEL = 32, SIGNAL_SETUID = 33 };

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
#define SIGNALS_ALL (~SIGNAL_BIT(SIGNAL_SETUID))

/* What the kernel takes for a struct sigaction. */
struct signal_action {
	void (*handler)(int number);
	unsigned long flags;
	void (*restorer)(void);
	uint64_t blocked;
};

/* Returns the signals that were blocked before. */
static inline uint64_t signals_block(uint64_t signals)
{
	uint64_t before = 0;
	SYSTEM_CALL(SYS_rt_sigprocmask, SIG_BLOCK, &signals, &before, sizeof signals);
	return before;
}

static inline void signals_restore(uint64_t blocked)
{
	SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked);
}

static inline uint64_t signals_pending(void)
{
	uint64_t pending = 0;
	SYSTEM_CALL(SYS_rt_sigpending, &pending, sizeof pending);
	return pending;
}

/* Consumes one of these blocked signals, so that it is never delivered. `wait_ns` is below a second. False if none
 * came. */
static inline bool signals_take(uint64_t signals, long wait_ns)
{
	struct timespec wait = {.tv_nsec = wait_ns};
	return SYSTEM_CALL(SYS_rt_sigtimedwait, &signals, NULL, &wait, sizeof signals) > 0;
}

/* Sets a signal's action, unless `action` is NULL, and returns the previous action. */
static inline struct signal_action signals_exchange_action(int number, const struct signal_action *action)
{
	struct signal_action before = {0};
	SYSTEM_CALL(SYS_rt_sigaction, number, action, &before, sizeof before.blocked);
	return before;
}

#endif
