/* intercept.h: standing between the program and the C library. A source lists its functions as rows:
 *
 *	#define SOURCE RECORD_IO
 *	CALL_FRAME(syncing, TYPE_IO_CALL, 17, STATE_IO, "fsync()");
 *	RECORDED(int, fsync, (int fd), (fd), syncing, note_descriptor(thread, fd), )
 *
 * The last two columns add values to the call's entry and to its exit. They see `thread`, and the second `result`. */
#ifndef RUNTIME_PRELOAD_INTERCEPT_H
#define RUNTIME_PRELOAD_INTERCEPT_H

#include <pthread.h>

#include "runtime/core/record/thread.h"
#include "runtime/preload/origin.h"

#define CALLER __builtin_return_address(0)

#define CALL_FRAME(name, call_type, number, call_state, text) \
	static struct lazy_definition name = {                \
		.definition = {.type = call_type, .value = number, .state = call_state, .label = text}}

typedef void any_function(void);

/* The next definition of `name` after Tracecc's. NULL if there is none, or for a call that the search itself makes. */
any_function *intercept_find(const char *name) PRELOAD_API(intercept_find);

/* Returns a symbol of the global scope, or NULL. It leaves no error for the program's dlerror to find. */
const void *intercept_find_global(const char *name);
void intercept_clear_error(void);

/* Starts the definition of a function that has `name` only for the linker, so that headers' declarations do not matter.
 * NEXT(name) is the real function; another library may call the interceptor before our constructors have run. */
#define INTERCEPTOR(result_type, name, parameters)                                      \
	static result_type(*_Atomic next_##name) parameters;                            \
	__attribute__((constructor, noinline)) static void find_##name(void)            \
	{                                                                               \
		if (!next_##name)                                                       \
			next_##name = (result_type(*) parameters)intercept_find(#name); \
	}                                                                               \
	PUBLIC result_type wrap_##name parameters __asm__(#name);                       \
	result_type wrap_##name parameters

#define NEXT(name) (LIKELY(next_##name) ? next_##name : (find_##name(), next_##name))

/* The sources that are on. None are until the program is about to start. */
extern _Atomic unsigned intercept_sources PRELOAD_API(intercept_sources);

HOT_INLINE bool intercept_wants(enum record_source source)
{
	return atomic_load_explicit(&intercept_sources, memory_order_relaxed) & source && recording_includes(source);
}

/* Whether the thread is in a call of the tracer's or of MPI's, or works for them. */
HOT_INLINE bool intercept_is_within(void)
{
	return thread_hidden || (thread_self && thread_self->inside);
}

/* The number of an OpenMP worker; 0 for any other thread. */
extern THREAD_LOCAL uint32_t intercept_order PRELOAD_API(intercept_order);

/* thread_acquire, but an OpenMP worker that has no row yet gets one in the order of its number. */
HOT_INLINE struct thread *intercept_acquire(void)
{
	return LIKELY(thread_self) ? thread_acquire()
	                           : thread_acquire_as(intercept_order ? intercept_order : ORDER_OTHER);
}

/* If the program made the call itself: opens its frame, hides the calls within it, and returns the acquired thread. */
HOT_INLINE struct thread *intercept_begin(enum record_source source, struct lazy_definition *frame, const void *caller)
{
	if (!intercept_wants(source) || intercept_is_within() || origin_of(caller) != ORIGIN_PROGRAM)
		return NULL;
	struct thread *thread = intercept_acquire();
	if (LIKELY(thread)) {
		uint32_t id = definition_lazy_id(frame);
		thread_hidden++;
		thread_enter(thread, id, clock_ticks());
	}
	return thread;
}

/* intercept_begin, with nothing to add. Returns whether it opened the frame. */
HOT_INLINE bool intercept_open(enum record_source source, struct lazy_definition *frame, const void *caller)
{
	struct thread *thread = intercept_begin(source, frame, caller);
	if (thread)
		thread_release(thread);
	return thread;
}

/* Undoes intercept_begin. Returns the acquired thread, or NULL if it can record no more. */
HOT_INLINE struct thread *intercept_end(const struct lazy_definition *frame)
{
	struct thread *thread = thread_acquire();
	if (LIKELY(thread))
		thread_leave(thread, atomic_load_explicit(&frame->id, memory_order_relaxed), clock_ticks());
	thread_hidden--;
	return thread;
}

/* intercept_end, with nothing to add. */
void intercept_close(void *frame) PRELOAD_API(intercept_close);

/* Unlike pthread_cleanup_push, these cost no setjmp, and glibc runs their handler on longjmp as well as on
 * cancellation: a signal handler may jump out of a call that blocks. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *), void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

/* The rest of an interceptor's body. */
#define RECORD_CALL(result_type, call, frame, on_entry, on_exit)         \
	struct thread *thread = intercept_begin(SOURCE, &frame, CALLER); \
	if (!thread)                                                     \
		return call;                                             \
	on_entry;                                                        \
	struct _pthread_cleanup_buffer cleanup;                          \
	_pthread_cleanup_push(&cleanup, intercept_close, &frame);        \
	thread_release(thread);                                          \
	result_type result = call;                                       \
	_pthread_cleanup_pop(&cleanup, 0);                               \
	if ((thread = intercept_end(&frame))) {                          \
		on_exit;                                                 \
		thread_release(thread);                                  \
	}                                                                \
	return result

#define RECORDED(result_type, name, parameters, arguments, frame, on_entry, on_exit)      \
	INTERCEPTOR(result_type, name, parameters)                                        \
	{                                                                                 \
		RECORD_CALL(result_type, NEXT(name) arguments, frame, on_entry, on_exit); \
	}

#endif
