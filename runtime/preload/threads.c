/* threads.c: the calls that set a thread up. All sources need to tell the program's threads from MPI's and OpenMP's. */
#include <sched.h>
#include <unistd.h>

#include "runtime/core/code/code.h"
#include "runtime/preload/intercept.h"
#include "runtime/preload/preload.h"
#include "runtime/sampling/hooks.h"

#define SOURCE RECORD_PTHREAD

typedef void *start_routine(void *);
typedef int c11_routine(void *);

/* The arguments of threads that are about to run. They are static, since free would give a thread a malloc arena. */
static struct thread_start {
	any_function *routine;
	void *argument;
	enum call_origin origin;
	uint32_t order; /* 0 unless it is a worker of the main thread's */
	_Atomic bool is_taken;
} starts[256];

CALL_FRAME(creating, TYPE_PTHREAD_CALL, 2, STATE_SCHEDULING, "pthread_create");

/* OpenMP libraries create their workers in the order of their numbers. Asking for the number is not always safe. */
static _Atomic uint32_t workers;

THREAD_LOCAL uint32_t intercept_order;

static struct thread_start *take_start(any_function *routine, void *argument, enum call_origin origin)
{
	for (;; sched_yield()) {
		for (struct thread_start *start = starts; start < starts + sizeof starts / sizeof *starts; start++) {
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

/* Gives the thread a row if it has none. Returns whether it can record. */
static bool give_row(void)
{
	struct thread *thread = intercept_acquire();
	if (thread)
		thread_release(thread);
	return thread;
}

/* The frame closes when the thread ends, however it does. */
static void show_running(any_function *routine)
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

/* Whether each of the program's threads has a row from its start. Samples alone do not need that. */
static bool follows_threads(void)
{
	return intercept_sources & ~recording_ignored || preload_measures_threads;
}

/* Sets the new thread up and frees its entry. Returns the routine to run. */
static any_function *begin(struct thread_start *start, void **argument)
{
	any_function *routine = start->routine;
	enum call_origin origin = start->origin;
	*argument = start->argument;
	intercept_order = start->order;
	start->is_taken = false;

	if (origin == ORIGIN_SYSTEM)
		thread_hidden++;
	else if (origin == ORIGIN_PROGRAM && follows_threads())
		show_running(routine);
	else if (preload_measures_threads)
		give_row();
	if (origin != ORIGIN_SYSTEM && sampling_hooks)
		sampling_hooks->begin_thread();
	return routine;
}

static void *run(void *start)
{
	void *argument;
	start_routine *routine = (start_routine *)begin(start, &argument);
	void *result = routine(argument);
	if (intercept_order)
		workers--;
	return result;
}

static int run_c11(void *start)
{
	void *argument;
	c11_routine *routine = (c11_routine *)begin(start, &argument);
	return routine(argument);
}

/* A thread that cannot be acquired is the tracer's own, or is running the tracer's code. */
static enum call_origin origin_of_thread(const void *caller)
{
	enum call_origin origin = intercept_is_within() ? ORIGIN_SYSTEM : origin_of(caller);
	return origin == ORIGIN_PROGRAM && follows_threads() && !give_row() ? ORIGIN_SYSTEM : origin;
}

struct thread_creation {
	struct thread_start *start; /* NULL if threads are not followed */
	bool is_framed;
};

static struct thread_creation begin_creation(any_function *routine, void *argument, const void *caller)
{
	if (!thread_hidden)
		preload_start();
	if (!follows_threads() && !sampling_hooks)
		return (struct thread_creation){0};

	enum call_origin origin = origin_of_thread(caller);
	bool is_framed = intercept_open(SOURCE, &creating, caller);
	thread_hidden++;
	return (struct thread_creation){take_start(routine, argument, origin), is_framed};
}

static int end_creation(struct thread_creation creation, int error)
{
	if (error)
		creation.start->is_taken = false;
	if (sampling_hooks)
		sampling_hooks->after_creation();
	thread_hidden--;
	if (creation.is_framed)
		intercept_close(&creating);
	return error;
}

INTERCEPTOR(int, pthread_create,
            (pthread_t * id, const pthread_attr_t *attributes, start_routine *routine, void *argument))
{
	struct thread_creation creation = begin_creation((any_function *)routine, argument, CALLER);
	return creation.start ? end_creation(creation, NEXT(pthread_create)(id, attributes, run, creation.start))
	                      : NEXT(pthread_create)(id, attributes, routine, argument);
}

INTERCEPTOR(int, thrd_create, (pthread_t * id, c11_routine *routine, void *argument))
{
	struct thread_creation creation = begin_creation((any_function *)routine, argument, CALLER);
	return creation.start ? end_creation(creation, NEXT(thrd_create)(id, run_c11, creation.start))
	                      : NEXT(thrd_create)(id, routine, argument);
}

INTERCEPTOR(int, sigaltstack, (const stack_t *stack, stack_t *old))
{
	int result = NEXT(sigaltstack)(stack, old);
	if (result == 0 && stack && sampling_hooks)
		sampling_hooks->check_signal_stack(stack);
	return result;
}
