/* pthread.c: POSIX threads and their locks. C11's calls are shown as POSIX's. Creation is in preload/threads.c. */
#include "runtime/core/process/process.h"
#include "runtime/preload/intercept.h"

#define FRAME(name, value, state) CALL_FRAME(name##_frame, TYPE_PTHREAD_CALL, value, STATE_##state, "pthread_" #name)

FRAME(exit, 1, SCHEDULING);
FRAME(join, 3, SCHEDULING);
FRAME(detach, 4, SCHEDULING);
FRAME(rwlock_wrlock, 5, SYNCHRONIZATION);
FRAME(rwlock_rdlock, 6, SYNCHRONIZATION);
FRAME(rwlock_unlock, 7, SYNCHRONIZATION);
FRAME(mutex_lock, 8, SYNCHRONIZATION);
FRAME(mutex_unlock, 9, SYNCHRONIZATION);
FRAME(cond_signal, 10, SYNCHRONIZATION);
FRAME(cond_broadcast, 11, SYNCHRONIZATION);
FRAME(cond_wait, 12, SYNCHRONIZATION);
FRAME(barrier_wait, 13, SYNCHRONIZATION);

#define CALL(name, shown_as, parameters, arguments) RECORDED(int, name, parameters, arguments, shown_as##_frame, , )
#define ROW(name, ...) CALL(pthread_##name, __VA_ARGS__)

#define SOURCE RECORD_PTHREAD

ROW(join, join, (pthread_t id, void **value), (id, value))
ROW(tryjoin_np, join, (pthread_t id, void **value), (id, value))
ROW(timedjoin_np, join, (pthread_t id, void **value, const void *end), (id, value, end))
ROW(clockjoin_np, join, (pthread_t id, void **value, clockid_t clock, const void *end), (id, value, clock, end))
ROW(detach, detach, (pthread_t id), (id))
CALL(thrd_join, join, (pthread_t id, int *value), (id, value))
CALL(thrd_detach, detach, (pthread_t id), (id))

#define EXITING(name, value_type)                                \
	INTERCEPTOR(void, name, (value_type value))              \
	{                                                        \
		if (intercept_open(SOURCE, &exit_frame, CALLER)) \
			intercept_close(&exit_frame);            \
		NEXT(name)(value);                               \
	}

EXITING(pthread_exit, void *)
EXITING(thrd_exit, int)

/* A lock comes in four forms, which the trace shows as one. */
#define LOCK_ROWS(kind, verb)                                                              \
	ROW(kind##_##verb, kind##_##verb, (void *lock), (lock))                            \
	ROW(kind##_try##verb, kind##_##verb, (void *lock), (lock))                         \
	ROW(kind##_timed##verb, kind##_##verb, (void *lock, const void *end), (lock, end)) \
	ROW(kind##_clock##verb, kind##_##verb, (void *lock, clockid_t clock, const void *end), (lock, clock, end))

#undef SOURCE
#define SOURCE (with_locks ? RECORD_PTHREAD : 0)

static bool with_locks;

__attribute__((constructor)) static void read_settings(void)
{
	with_locks = process_settings()->pthread_locks;
}

LOCK_ROWS(mutex, lock)
LOCK_ROWS(rwlock, rdlock)
LOCK_ROWS(rwlock, wrlock)
ROW(mutex_unlock, mutex_unlock, (void *lock), (lock))
ROW(rwlock_unlock, rwlock_unlock, (void *lock), (lock))
ROW(cond_signal, cond_signal, (void *condition), (condition))
ROW(cond_broadcast, cond_broadcast, (void *condition), (condition))
ROW(cond_wait, cond_wait, (void *condition, void *lock), (condition, lock))
ROW(cond_timedwait, cond_wait, (void *condition, void *lock, const void *end), (condition, lock, end))
ROW(cond_clockwait, cond_wait, (void *condition, void *lock, clockid_t clock, const void *end),
    (condition, lock, clock, end))
ROW(barrier_wait, barrier_wait, (void *barrier), (barrier))
CALL(mtx_lock, mutex_lock, (void *lock), (lock))
CALL(mtx_trylock, mutex_lock, (void *lock), (lock))
CALL(mtx_timedlock, mutex_lock, (void *lock, const void *end), (lock, end))
CALL(mtx_unlock, mutex_unlock, (void *lock), (lock))
CALL(cnd_signal, cond_signal, (void *condition), (condition))
CALL(cnd_broadcast, cond_broadcast, (void *condition), (condition))
CALL(cnd_wait, cond_wait, (void *condition, void *lock), (condition, lock))
CALL(cnd_timedwait, cond_wait, (void *condition, void *lock, const void *end), (condition, lock, end))
