/* lock.h: the one lock, for all that is not the hot path. While it is held the thread takes no signal and cannot be
 * cancelled, so it is always given back. Giving it back restores errno. */
#ifndef RUNTIME_CORE_LOCK_H
#define RUNTIME_CORE_LOCK_H

#include <signal.h>

struct hold {
	sigset_t signals;
	int cancellation, error;
};

void lock_take(struct hold *hold);
void lock_give(const struct hold *hold);

/* The same protection without the lock. */
void hold_begin(struct hold *hold);
void hold_end(const struct hold *hold);

/* Frees the lock, whose holder may not exist in a forked child. */
void lock_reset(void);

#endif
