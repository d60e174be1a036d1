/* hold.h: the one lock, for all that is not the hot path. While it is held the thread takes no signal and cannot be
 * cancelled or frozen, so it is always given back. Giving it back restores errno and the floating-point state. */
#ifndef RUNTIME_CORE_SYSTEM_HOLD_H
#define RUNTIME_CORE_SYSTEM_HOLD_H

#include <stdbool.h>

#include "runtime/core/api.h"
#include "runtime/core/system/floating_point.h"

struct hold {
	uint64_t signals;
	struct floating_point floating_point;
	int cancellation, error;
};

void hold_lock(struct hold *hold);
void hold_unlock(const struct hold *hold);

/* The same protection without the lock. */
void hold_begin(struct hold *hold) CORE_API(hold_begin);
void hold_end(const struct hold *hold) CORE_API(hold_end);

/* How many holds the thread is in. */
extern THREAD_LOCAL unsigned hold_depth;

/* Frees the lock, whose holder may not exist in a forked child. Returns whether it was free. */
bool hold_reset_lock(void);

#endif
