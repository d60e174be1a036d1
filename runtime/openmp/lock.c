#include "runtime/openmp/lock.h"

#include "runtime/core/process/process.h"

/* A thread is throttled if it takes this many locks within this time. */
enum { HOT_LOCKS = 100000, HOT_NS = 1000000000 };

#define LOCK_KIND(name, type, acquiring_label, held_label, releasing_label)                                         \
	struct openmp_lock_kind name = {                                                                            \
		{.definition = {type, LOCK_ACQUIRING, LOCK_HELD, STATE_SYNCHRONIZATION, .label = acquiring_label}}, \
		{.definition = {type, LOCK_HELD, .label = held_label}},                                             \
		{.definition = {type, LOCK_RELEASING, 0, STATE_SYNCHRONIZATION, .label = releasing_label}}}

LOCK_KIND(openmp_lock_named, TYPE_OMP_NAMED_LOCK, "Lock", "Locked status", "Unlock");
LOCK_KIND(openmp_lock_unnamed, TYPE_OMP_UNNAMED_LOCK, "Lock", "Locked status", "Unlock");
LOCK_KIND(openmp_lock_ordered, TYPE_OMP_ORDERED, "Waiting to enter", "Inside ordered", "Signaling the exit");

THREAD_LOCAL struct openmp_lock_throttle openmp_lock_throttle;

uint32_t openmp_lock_define_name(const char *name)
{
	return definition_id(&(struct definition){.type = TYPE_OMP_LOCK_ADDRESS, .label = name});
}

HOT_INLINE void enter(struct openmp_lock_kind *kind, struct lazy_definition *frame)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	uint32_t id = definition_lazy_id(frame);
	definition_lazy_id(&kind->held); /* for its label */
	thread_enter(thread, id, clock_ticks());
	thread_release(thread);
}

HOT_INLINE bool leave(struct thread *thread, struct lazy_definition *frame)
{
	uint32_t id = definition_lazy_id(frame);
	return thread_leave(thread, id, clock_ticks());
}

void openmp_lock_acquiring(struct openmp_lock_kind *kind)
{
	enter(kind, &kind->acquiring);
}

void openmp_lock_acquired(struct openmp_lock_kind *kind, uint32_t name)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	if (leave(thread, &kind->acquiring) && name)
		thread_note(thread, name);
	thread_release(thread);
}

void openmp_lock_releasing(struct openmp_lock_kind *kind)
{
	enter(kind, &kind->releasing);
}

void openmp_lock_released(struct openmp_lock_kind *kind)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	if (leave(thread, &kind->releasing) && kind == &openmp_lock_named)
		thread_value(thread, TYPE_OMP_LOCK_ADDRESS, 0);
	thread_release(thread);
}

static void decide_throttling(const struct thread *thread, struct openmp_lock_throttle *throttle)
{
	uint64_t now = clock_monotonic_ns();
	throttle->is_on = now - throttle->since_ns < HOT_NS && process_settings()->throttle && !thread->paused;
	throttle->since_ns = now;
	if (throttle->is_on)
		definition_note("throttled: threads that take OpenMP locks very often show only the locks that they "
		                "waited for; TRACECC_THROTTLE=0 shows all");
}

void openmp_lock_taken(const void *lock, bool by_test)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	if (by_test)
		thread_mark(thread, definition_lazy_id(&openmp_lock_named.held), clock_ticks());
	if (by_test || leave(thread, &openmp_lock_named.acquiring))
		thread_value(thread, TYPE_OMP_LOCK_ADDRESS, (intptr_t)lock);
	openmp_lock_throttle.shown = lock;
	if (!openmp_lock_throttle.is_on && openmp_lock_throttle.taken++ % HOT_LOCKS == 0)
		decide_throttling(thread, &openmp_lock_throttle);
	thread_release(thread);
}
