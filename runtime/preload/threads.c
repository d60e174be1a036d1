/* threads.c: pthread_create. Every source needs it, to tell the program's threads from those of MPI and OpenMP. */
#include <sched.h>
#include <unistd.h>

#include "runtime/core/code.h"
#include "runtime/preload/intercept.h"
#include "runtime/preload/preload.h"

#define SOURCE RECORD_PTHREAD

typedef void *start_routine(void *);

/* A thread that is about to run. Freeing memory would give it an arena that it may never need. */
static struct start {
	start_routine *routine;
	void *argument;
	enum origin origin;
	uint32_t order; /* 0 unless it is a worker of the main thread's */
	_Atomic bool is_taken;
} starts[256];

CALL_FRAME(creating, TYPE_PTHREAD_CALL, 2, STATE_SCHEDULING, "pthread_create");

/* OpenMP's libraries make their workers in the order of their numbers. Asking them is not safe at every moment. */
static _Atomic uint32_t workers;

THREAD_LOCAL uint32_t intercept_order;

static struct start *take_start(start_routine *routine, void *argument, enum origin origin)
{
	for (;; sched_yield()) {
		for (struct start *start = starts; start < starts + sizeof starts / sizeof *starts; start++) {
			if (!start->is_taken && !atomic_exchange(&start->is_taken, true)) {
				start->routine = routine;
				start->argument = argument;
				start->origin = origin;
				start->order = origin == ORIGIN_OPENMP && gettid() == getpid() ? ++workers : 0;
				return start;
			}
		}
	}
}

static void give_row(void)
{
	struct thread *thread = intercept_acquire();
	if (thread)
		thread_release(thread);
}

/* The frame closes when the thread ends, however it does. */
static void show_running(start_routine *routine)
{
	static struct lazy_definition running = {.definition = {.state = STATE_RUNNING}};
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	uint32_t id = intercept_wants(RECORD_PTHREAD) ? code_id(TYPE_PTHREAD_FUNCTION, (const void *)routine)
	                                              : definition_lazy_id(&running);
	thread_enter(thread, id, clock_ticks());
	thread_release(thread);
}

static void *run(void *taken)
{
	struct start *start = taken;
	start_routine *routine = start->routine;
	void *argument = start->argument;
	enum origin origin = start->origin;
	intercept_order = start->order;
	start->is_taken = false;

	if (origin == ORIGIN_SYSTEM)
		thread_hidden++;
	else if (origin == ORIGIN_PROGRAM)
		show_running(routine);
	else if (preload_measures_threads)
		give_row();
	void *result = routine(argument);
	if (intercept_order)
		workers--;
	return result;
}

/* A thread that cannot be acquired is the tracer's own, or is running the tracer's code. */
static enum origin origin_of_thread(const void *caller)
{
	enum origin origin = intercept_is_within() ? ORIGIN_SYSTEM : origin_of(caller);
	struct thread *creator = origin == ORIGIN_PROGRAM ? intercept_acquire() : NULL;
	if (creator)
		thread_release(creator);
	return origin == ORIGIN_PROGRAM && !creator ? ORIGIN_SYSTEM : origin;
}

INTERCEPTOR(int, pthread_create,
            (pthread_t * id, const pthread_attr_t *attributes, start_routine *routine, void *argument))
{
	static _Atomic bool has_seen_worker;
	if (!thread_hidden)
		preload_start();
	if (!has_seen_worker && origin_of(CALLER) == ORIGIN_OPENMP && !atomic_exchange(&has_seen_worker, true))
		preload_notice_openmp();
	if (!(intercept_sources & ~process_ignored) && !preload_measures_threads)
		return NEXT(pthread_create)(id, attributes, routine, argument);

	enum origin origin = origin_of_thread(CALLER);
	struct thread *thread = intercept_begin(SOURCE, &creating, CALLER);
	if (thread)
		thread_release(thread);
	thread_hidden++;
	struct start *start = take_start(routine, argument, origin);
	int error = NEXT(pthread_create)(id, attributes, run, start);
	if (error)
		start->is_taken = false;
	thread_hidden--;
	if (thread)
		intercept_close(&creating);
	return error;
}
