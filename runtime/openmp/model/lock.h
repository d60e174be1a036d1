/* lock.h: locks, and critical and ordered sections. Acquiring and releasing are frames; the time between is work.
 * A `kind` is OPENMP_NAMED_LOCK, which serves the lock routines too, OPENMP_UNNAMED_LOCK or OPENMP_ORDERED. */
#ifndef RUNTIME_OPENMP_MODEL_LOCK_H
#define RUNTIME_OPENMP_MODEL_LOCK_H

#include "runtime/openmp/model/construct.h"

/* Returns the ID of a critical section's name. Needs an acquired thread. */
uint32_t openmp_lock_define_name(const char *name) OPENMP_API(lock_define_name);

/* The four steps, in their order. `acquiring` is the ID of the kind's frame, and `name` that of a name or 0. */
void openmp_lock_acquiring(uint32_t acquiring) OPENMP_API(lock_acquiring);
void openmp_lock_acquired(enum openmp_construct kind, uint32_t acquiring, uint32_t name) OPENMP_API(lock_acquired);
void openmp_lock_releasing(enum openmp_construct kind) OPENMP_API(lock_releasing);
void openmp_lock_released(enum openmp_construct kind) OPENMP_API(lock_released);

/* The same by address. The first and the third return the ID of the frame that they opened, or 0, and only then does the
 * next step follow. `lock` tells one named lock from another. */
uint32_t openmp_lock_acquiring_at(enum openmp_construct kind, const void *address);
void openmp_lock_acquired_at(enum openmp_construct kind, uint32_t acquiring, const void *lock);
uint32_t openmp_lock_releasing_at(enum openmp_construct kind);

/* The last two steps, for a library that reports a release only afterwards. */
void openmp_lock_was_released(enum openmp_construct kind);

/* A sink has waited since `ticks`, or a source is about to be passed. A loop may do both at each element. So only a long
 * wait is shown, as an empty ordered section; and only a long iteration's source, as the exit from one. */
void openmp_lock_sink(uint32_t acquiring, uint64_t ticks) OPENMP_API(lock_sink);
void openmp_lock_source(void) OPENMP_API(lock_source);

/* These stand in for the lock routines: they call the library's, and record all steps. A failed test records nothing.
 * A thread that takes locks very often is throttled: from then on it shows only the locks that it has to wait for. */
typedef int openmp_lock_routine(void *lock);
void openmp_lock_set(openmp_lock_routine *set, openmp_lock_routine *test, void *lock, const void *address)
	OPENMP_API(lock_set);
int openmp_lock_test(openmp_lock_routine *test, void *lock) OPENMP_API(lock_test);
void openmp_lock_unset(openmp_lock_routine *unset, void *lock) OPENMP_API(lock_unset);

#endif
