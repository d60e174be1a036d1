/* exclusion.c: critical and ordered sections, and locks. Taking and releasing are frames; holding is work. */
#include "pomp2/openmp.h"
#include "runtime/core/process/process.h"

enum { ACQUIRING = 3, RELEASING = 5, HELD = 6 };

struct exclusion {
	struct lazy_definition acquiring, held, releasing;
};

#define EXCLUSION(name, number, acquiring_label, held_label, releasing_label)                               \
	static struct exclusion name = {                                                                    \
		{.definition = {number, ACQUIRING, HELD, STATE_SYNCHRONIZATION, .label = acquiring_label}}, \
		{.definition = {number, HELD, .label = held_label}},                                        \
		{.definition = {number, RELEASING, 0, STATE_SYNCHRONIZATION, .label = releasing_label}}}

EXCLUSION(named, TYPE_OMP_NAMED_LOCK, "Lock", "Locked status", "Unlock");
EXCLUSION(unnamed, TYPE_OMP_UNNAMED_LOCK, "Lock", "Locked status", "Unlock");
EXCLUSION(ordered, TYPE_OMP_ORDERED, "Waiting to enter", "Inside ordered", "Signaling the exit");

enum step { ASK, GET, RELEASE, BE_FREE };

/* `name` is the definition of a critical section's name, and `lock` a lock's address; either may be 0. */
HOT_INLINE void record(struct thread *thread, struct exclusion *kind, enum step step, uint32_t name, const void *lock)
{
	uint32_t id = definition_lazy_id(step <= GET ? &kind->acquiring : &kind->releasing);
	if (step == ASK || step == RELEASE) {
		definition_lazy_id(&kind->held); /* for its label */
		thread_enter(thread, id, clock_ticks());
	} else if (thread_leave(thread, id, clock_ticks()) && kind == &named) {
		if (step == GET && name)
			thread_note(thread, name);
		else
			thread_value(thread, TYPE_OMP_LOCK_ADDRESS, step == GET ? (intptr_t)lock : 0);
	}
}

static void take_step(struct exclusion *kind, enum step step, uint32_t name, const void *lock)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (thread) {
		record(thread, kind, step, name, lock);
		thread_release(thread);
	}
}

static void critical_step(void **handle, enum step step)
{
	uint32_t name = region_load(handle).inner;
	take_step(name ? &named : &unnamed, step, name, NULL);
}

static __attribute__((noinline)) void define_critical(void **handle, const char *text, size_t length)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	struct region_description description;
	region_describe(&description, text, length);
	struct definition name = {.type = TYPE_OMP_LOCK_ADDRESS, .label = description.critical_name};
	region_store(handle, (struct region_ids){1, *name.label ? definition_id(&name) : 0});
	thread_release(thread);
}

static void enter_critical(void **handle, const char *text, size_t length)
{
	if (UNLIKELY(!region_load(handle).outer))
		define_critical(handle, text, length);
	critical_step(handle, ASK);
}
HOOK_WITH_TEXT(POMP2_Critical_enter, pomp2_critical_enter_, enter_critical);

static void enter_ordered(void **handle, const char *text, size_t length)
{
	(void)handle, (void)text, (void)length;
	take_step(&ordered, ASK, 0, NULL);
}
HOOK_WITH_TEXT(POMP2_Ordered_enter, pomp2_ordered_enter_, enter_ordered);

#define LATER_STEP(c_suffix, step)                                                          \
	static void critical_##c_suffix(void **handle)                                      \
	{                                                                                   \
		critical_step(handle, step);                                                \
	}                                                                                   \
	static void ordered_##c_suffix(void **handle)                                       \
	{                                                                                   \
		(void)handle;                                                               \
		take_step(&ordered, step, 0, NULL);                                         \
	}                                                                                   \
	HOOK(POMP2_Critical_##c_suffix, pomp2_critical_##c_suffix##_, critical_##c_suffix); \
	HOOK(POMP2_Ordered_##c_suffix, pomp2_ordered_##c_suffix##_, ordered_##c_suffix)

LATER_STEP(begin, GET);
LATER_STEP(end, RELEASE);
LATER_STEP(exit, BE_FREE);

/* A thread that takes this many locks within this time shows from then on only those that it has to wait for. */
enum { HOT_LOCKS = 100000, HOT_NS = 1000000000 };

static THREAD_LOCAL struct {
	uint64_t since;
	uint32_t taken;
	bool throttled;
	const void *shown; /* the last lock that was shown as taken */
} locking;

static void judge_locking(struct thread *thread)
{
	uint64_t now = clock_monotonic_ns();
	locking.throttled = now - locking.since < HOT_NS && process_settings()->throttle && !thread->paused;
	locking.since = now;
	if (locking.throttled)
		definition_note("throttled: threads that take OpenMP locks very often show only the locks that they "
		                "waited for; "
		                "TRACECC_THROTTLE=0 shows all");
}

static void show_taken(const void *lock, bool waited)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	if (waited) {
		record(thread, &named, GET, 0, lock);
	} else {
		thread_mark(thread, definition_lazy_id(&named.held), clock_ticks());
		thread_value(thread, TYPE_OMP_LOCK_ADDRESS, (intptr_t)lock);
	}
	locking.shown = lock;
	if (!locking.throttled && locking.taken++ % HOT_LOCKS == 0)
		judge_locking(thread);
	thread_release(thread);
}

HOT_INLINE void set_lock(void (*set)(void *lock), int (*test)(void *lock), void *lock)
{
	if (locking.throttled && test(lock))
		return;
	take_step(&named, ASK, 0, lock);
	set(lock);
	show_taken(lock, true);
}

HOT_INLINE void unset_lock(void (*unset)(void *lock), void *lock)
{
	if (locking.throttled && locking.shown != lock) {
		unset(lock);
		return;
	}
	locking.shown = NULL;
	take_step(&named, RELEASE, 0, lock);
	unset(lock);
	take_step(&named, BE_FREE, 0, lock);
}

/* A test that fails leaves no event, so that a polling loop costs no space. */
HOT_INLINE int after_test(int result, const void *lock)
{
	if (result && !locking.throttled)
		show_taken(lock, false);
	return result;
}

/* Fortran's locks are not C's, so each form calls the library's own. */
#define LOCK_ROUTINES(init, destroy, set, unset, test, suffix)                \
	void omp_init_##suffix(void *lock), omp_destroy_##suffix(void *lock); \
	void omp_set_##suffix(void *lock), omp_unset_##suffix(void *lock);    \
	int omp_test_##suffix(void *lock);                                    \
	PUBLIC void init##_##suffix(void *lock)                               \
	{                                                                     \
		omp_init_##suffix(lock);                                      \
	}                                                                     \
	PUBLIC void destroy##_##suffix(void *lock)                            \
	{                                                                     \
		omp_destroy_##suffix(lock);                                   \
	}                                                                     \
	PUBLIC void set##_##suffix(void *lock)                                \
	{                                                                     \
		set_lock(omp_set_##suffix, omp_test_##suffix, lock);          \
	}                                                                     \
	PUBLIC void unset##_##suffix(void *lock)                              \
	{                                                                     \
		unset_lock(omp_unset_##suffix, lock);                         \
	}                                                                     \
	PUBLIC int test##_##suffix(void *lock)                                \
	{                                                                     \
		return after_test(omp_test_##suffix(lock), lock);             \
	}                                                                     \
	_Static_assert(true, "takes a semicolon")

LOCK_ROUTINES(POMP2_Init, POMP2_Destroy, POMP2_Set, POMP2_Unset, POMP2_Test, lock);
LOCK_ROUTINES(POMP2_Init, POMP2_Destroy, POMP2_Set, POMP2_Unset, POMP2_Test, nest_lock);
LOCK_ROUTINES(pomp2_init, pomp2_destroy, pomp2_set, pomp2_unset, pomp2_test, lock_);
LOCK_ROUTINES(pomp2_init, pomp2_destroy, pomp2_set, pomp2_unset, pomp2_test, nest_lock_);
