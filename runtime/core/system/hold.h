/* hold.h: a hold is a span of the tracer's own work. Within it the thread takes no signal, cannot be cancelled or frozen,
 * and has the default floating-point state. Its end restores errno and the program's floating-point state. */
#ifndef RUNTIME_CORE_SYSTEM_HOLD_H
#define RUNTIME_CORE_SYSTEM_HOLD_H

#include <pthread.h>
#include <stdbool.h>

#include "runtime/core/api.h"
#include "runtime/core/system/floating_point.h"

struct hold {
	uint64_t signals;
	struct floating_point floating_point;
	pthread_mutex_t *mutex;
	int cancellation, error;
};

/* With a mutex, the hold has that locked too. */
struct hold hold_begin(pthread_mutex_t *mutex) CORE_API(hold_begin);
void hold_end(const struct hold *hold) CORE_API(hold_end);

/* Declares a hold that lasts to the end of the enclosing block. */
#define HOLD(mutex) __attribute__((cleanup(hold_end), unused)) const struct hold HOLD_NAME(__LINE__) = hold_begin(mutex)
#define HOLD_NAME(line) HOLD_PASTE(line)
#define HOLD_PASTE(line) hold_##line

/* "The lock" in other comments. It guards what threads share outside the hot path. */
extern pthread_mutex_t core_lock CORE_API(core_lock);

/* In a forked child, where the lock's holder may not exist: frees the lock. Returns whether it was free already. */
bool hold_reset_lock(void);

/* How many holds the thread is in. */
extern THREAD_LOCAL unsigned hold_depth;

/* Above 0 while the thread's calls to the C library are the tracer's and not the program's, as in a hold. */
extern THREAD_LOCAL unsigned thread_hidden CORE_API(thread_hidden);

#endif
