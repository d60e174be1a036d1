#include "runtime/openmp/model/lock.h"

#include "runtime/core/process/process.h"

/* A thread is throttled if it takes this many locks within this time. */
enum { HOT_LOCKS = 100000, HOT_NS = 1000000000 };

enum { DOACROSS_LONG_NS = 1000 };

static THREAD_LOCAL struct {
	uint64_t long_ticks, source_ticks;
} doacross;

/* Added to a kind. */
enum { HELD = 1, RELEASING = 2 };

static THREAD_LOCAL struct {
	bool is_throttled;
	bool is_within; /* a stand-in, which may reach another one by way of the program's redirected reference */
	uint32_t taken;
	uint64_t since_ns;
	const void *shown; /* the last lock that was shown as taken */
} routines;

uint32_t openmp_lock_define_name(const char *name)
{
	return definition_id(&(struct definition){.type = TYPE_OMP_LOCK_ADDRESS, .label = name});
}

void openmp_lock_acquiring(uint32_t acquiring)
{
	openmp_is_hooked = true;
	struct thread *thread = acquiring ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (thread) {
		thread_enter(thread, acquiring, clock_ticks());
		thread_release(thread);
	}
}

/* Returns the acquired thread, or NULL if it had no such frame. */
HOT_INLINE struct thread *leave(uint32_t id)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread || thread_leave(thread, id, clock_ticks()))
		return thread;
	thread_release(thread);
	return NULL;
}

void openmp_lock_acquired(enum openmp_construct kind, uint32_t acquiring, uint32_t name)
{
	openmp_is_hooked = false;
	struct thread *thread = acquiring ? leave(acquiring) : NULL;
	if (!thread)
		return;
	openmp_construct_id(kind + HELD); /* for its label */
	if (name)
		thread_note(thread, name);
	thread_release(thread);
}

void openmp_lock_releasing(enum openmp_construct kind)
{
	openmp_is_hooked = true;
	openmp_lock_releasing_at(kind);
}

void openmp_lock_released(enum openmp_construct kind)
{
	openmp_is_hooked = false;
	uint32_t releasing = openmp_constructs[kind + RELEASING].id;
	struct thread *thread = releasing ? leave(releasing) : NULL;
	if (!thread)
		return;
	if (kind == OPENMP_NAMED_LOCK)
		thread_value(thread, TYPE_OMP_LOCK_ADDRESS, 0);
	thread_release(thread);
}

HOT_INLINE bool is_reported(const struct thread *thread)
{
	uint32_t type = definition_of(openmp_construct_newest(thread))->type;
	return type == TYPE_OMP_NAMED_LOCK || type == TYPE_OMP_UNNAMED_LOCK || type == TYPE_OMP_ORDERED;
}

HOT_INLINE uint32_t enter(enum openmp_construct step, bool has_place, const void *address)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return 0;
	uint32_t id = 0;
	if (!is_reported(thread)) {
		id = has_place ? openmp_construct_at(thread, step, address) : openmp_construct_id(step);
		thread_enter(thread, id, clock_ticks());
	}
	thread_release(thread);
	return id;
}

uint32_t openmp_lock_acquiring_at(enum openmp_construct kind, const void *address)
{
	return enter(kind, address, address);
}

void openmp_lock_acquired_at(enum openmp_construct kind, uint32_t acquiring, const void *lock)
{
	struct thread *thread = leave(acquiring);
	if (!thread)
		return;
	openmp_construct_id(kind + HELD);
	if (kind == OPENMP_NAMED_LOCK)
		thread_value(thread, TYPE_OMP_LOCK_ADDRESS, (intptr_t)lock);
	thread_release(thread);
}

uint32_t openmp_lock_releasing_at(enum openmp_construct kind)
{
	return enter(kind + RELEASING, false, NULL);
}

static bool is_long(uint64_t ticks)
{
	if (UNLIKELY(!doacross.long_ticks))
		doacross.long_ticks = clock_ticks_in(DOACROSS_LONG_NS);
	return ticks > doacross.long_ticks;
}

void openmp_lock_source(void)
{
	uint64_t last = doacross.source_ticks;
	if (is_long((doacross.source_ticks = clock_ticks()) - last))
		openmp_lock_was_released(OPENMP_ORDERED);
}

void openmp_lock_sink(uint32_t acquiring, uint64_t ticks)
{
	uint64_t now = clock_ticks();
	struct thread *thread = is_long(now - ticks) ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	uint64_t entered = thread_enter(thread, acquiring, ticks);
	thread_leave(thread, acquiring, entered > now ? entered : now);
	openmp_construct_id(OPENMP_ORDERED + HELD);
	thread_release(thread);
	openmp_lock_was_released(OPENMP_ORDERED);
}

void openmp_lock_was_released(enum openmp_construct kind)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	if (!is_reported(thread)) {
		uint32_t id = openmp_construct_id(kind + RELEASING);
		thread_leave(thread, id, thread_enter(thread, id, clock_ticks()));
		if (kind == OPENMP_NAMED_LOCK)
			thread_value(thread, TYPE_OMP_LOCK_ADDRESS, 0);
	}
	thread_release(thread);
}

static void count_taken(const void *lock)
{
	routines.shown = lock;
	struct thread *thread = !routines.is_throttled && routines.taken++ % HOT_LOCKS == 0 ? thread_acquire() : NULL;
	if (!thread)
		return;
	uint64_t now = clock_monotonic_ns();
	routines.is_throttled = now - routines.since_ns < HOT_NS && process_settings()->throttle && !thread->paused;
	routines.since_ns = now;
	if (routines.is_throttled)
		definition_note("throttled: threads that take OpenMP locks very often show only the locks that they "
		                "waited for; TRACECC_THROTTLE=0 shows all");
	thread_release(thread);
}

HOT_INLINE int call(openmp_lock_routine *routine, void *lock)
{
	bool was_within = routines.is_within;
	routines.is_within = true;
	int result = routine(lock);
	routines.is_within = was_within;
	return result;
}

static __attribute__((noinline)) void set_in_frame(openmp_lock_routine *set, void *lock, const void *address)
{
	uint32_t acquiring = routines.is_within ? 0 : openmp_lock_acquiring_at(OPENMP_NAMED_LOCK, address);
	call(set, lock);
	if (acquiring) {
		openmp_lock_acquired_at(OPENMP_NAMED_LOCK, acquiring, lock);
		count_taken(lock);
	}
}

void openmp_lock_set(openmp_lock_routine *set, openmp_lock_routine *test, void *lock, const void *address)
{
	if (!routines.is_throttled || routines.is_within || !test(lock))
		set_in_frame(set, lock, address);
}

int openmp_lock_test(openmp_lock_routine *test, void *lock)
{
	int result = call(test, lock);
	bool is_shown = result && !routines.is_throttled && !routines.is_within;
	struct thread *thread = is_shown ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (thread) {
		thread_mark(thread, openmp_construct_id(OPENMP_NAMED_LOCK + HELD), clock_ticks());
		thread_value(thread, TYPE_OMP_LOCK_ADDRESS, (intptr_t)lock);
		thread_release(thread);
		count_taken(lock);
	}
	return result;
}

static __attribute__((noinline)) void unset_in_frame(openmp_lock_routine *unset, void *lock)
{
	bool is_shown = openmp_lock_releasing_at(OPENMP_NAMED_LOCK);
	call(unset, lock);
	if (is_shown) {
		routines.shown = NULL;
		openmp_lock_released(OPENMP_NAMED_LOCK);
	}
}

void openmp_lock_unset(openmp_lock_routine *unset, void *lock)
{
	if (routines.is_within || (routines.is_throttled && routines.shown != lock))
		unset(lock);
	else
		unset_in_frame(unset, lock);
}
