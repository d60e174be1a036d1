/* lock.h: locks, and critical and ordered sections. Acquiring and releasing are frames; the time between is work. */
#ifndef RUNTIME_OPENMP_LOCK_H
#define RUNTIME_OPENMP_LOCK_H

#include "runtime/core/record/thread.h"

/* The events of one kind of mutual exclusion. A lock is shown like a critical section that has a name. */
struct openmp_lock_kind {
	struct lazy_definition acquiring, held, releasing;
};
extern __attribute__((visibility("hidden"))) struct openmp_lock_kind openmp_lock_named, openmp_lock_unnamed,
	openmp_lock_ordered;

/* Returns the ID of a critical section's name. Needs an acquired thread. */
uint32_t openmp_lock_define_name(const char *name);

/* The four steps, in their order. `name` is such an ID, or 0. */
void openmp_lock_acquiring(struct openmp_lock_kind *kind);
void openmp_lock_acquired(struct openmp_lock_kind *kind, uint32_t name);
void openmp_lock_releasing(struct openmp_lock_kind *kind);
void openmp_lock_released(struct openmp_lock_kind *kind);

/* The second step of a lock routine. A successful test has no first step, and a failed one records nothing. */
void openmp_lock_taken(const void *lock, bool by_test);

/* A thread that takes locks very often is throttled: from then on it shows only the locks that it has to wait for. */
extern THREAD_LOCAL struct openmp_lock_throttle {
	bool is_on;
	uint32_t taken;
	uint64_t since_ns;
	const void *shown; /* the last lock that was shown as taken */
} openmp_lock_throttle __attribute__((visibility("hidden")));

/* For an adapter that stands in for the lock routines. These call the library's routines, and record all steps. */

HOT_INLINE void openmp_lock_set(void (*set)(void *lock), int (*test)(void *lock), void *lock)
{
	if (openmp_lock_throttle.is_on && test(lock))
		return;
	openmp_lock_acquiring(&openmp_lock_named);
	set(lock);
	openmp_lock_taken(lock, false);
}

HOT_INLINE int openmp_lock_test(int (*test)(void *lock), void *lock)
{
	int result = test(lock);
	if (result && !openmp_lock_throttle.is_on)
		openmp_lock_taken(lock, true);
	return result;
}

HOT_INLINE void openmp_lock_unset(void (*unset)(void *lock), void *lock)
{
	if (openmp_lock_throttle.is_on && openmp_lock_throttle.shown != lock) {
		unset(lock);
		return;
	}
	openmp_lock_throttle.shown = NULL;
	openmp_lock_releasing(&openmp_lock_named);
	unset(lock);
	openmp_lock_released(&openmp_lock_named);
}

#endif
