/* api.c: Extrae's user interface, for C and Fortran, over tracecc.h. */
#include <execinfo.h>

#include "runtime/api/include/tracecc.h"
#include "runtime/api/name.h"
#include "runtime/core/code.h"
#include "runtime/core/counters.h"
#include "runtime/core/job.h"
#include "runtime/core/say.h"
#include "runtime/core/thread.h"
#include "runtime/core/window.h"
#include "runtime/extrae/include/extrae.h"

#define CALLER __builtin_return_address(0)

enum { MOST_LEVELS = 64, FORTRAN_SAMPLING_OPTION = 128 };

static _Atomic bool init_came_first;

void Extrae_init(void)
{
	struct thread *thread = thread_acquire();
	if (thread)
		thread_release(thread);
	if (!job_was_joined())
		init_came_first = true;
}

extrae_init_type_t Extrae_is_initialized(void)
{
	if (init_came_first)
		return EXTRAE_INITIALIZED_EXTRAE_INIT;
	return job_was_joined() ? EXTRAE_INITIALIZED_MPI_INIT : EXTRAE_NOT_INITIALIZED;
}

/* An MPI job's trace ends at MPI_Finalize, with both ends of every message. */
void Extrae_fini(void)
{
	if (!job_was_joined())
		process_end_recording();
	init_came_first = false;
}

void Extrae_flush(void)
{
	struct thread *thread = thread_acquire();
	if (thread) {
		thread_make_room(thread, SPOOL_BLOCK_WORDS);
		thread_release(thread);
	}
}

void Extrae_get_version(unsigned *major, unsigned *minor, unsigned *revision)
{
	*major = EXTRAE_VERSION_MAJOR(EXTRAE_VERSION);
	*minor = EXTRAE_VERSION_MINOR(EXTRAE_VERSION);
	*revision = EXTRAE_VERSION_REVISION(EXTRAE_VERSION);
}

void Extrae_event(extrae_type_t type, extrae_value_t value)
{
	tracecc_event(type, (int64_t)value);
}

void Extrae_nevent(unsigned count, const extrae_type_t *types, const extrae_value_t *values)
{
	tracecc_events(count, types, (const int64_t *)values);
}

/* Reads the counters, with the last event or at a time of their own, and moves `step` sets on. */
static void use_counters(bool with_last_event, int step)
{
	struct thread *thread = thread_acquire_for(RECORD_USER);
	if (!thread)
		return;
	if (!with_last_event)
		thread_mark(thread, 0, clock_ticks());
	if (step)
		counters_change_set(thread, step);
	else
		counters_read(thread);
	thread_release(thread);
}

void Extrae_eventandcounters(extrae_type_t type, extrae_value_t value)
{
	Extrae_event(type, value);
	use_counters(true, 0);
}

void Extrae_neventandcounters(unsigned count, const extrae_type_t *types, const extrae_value_t *values)
{
	Extrae_nevent(count, types, values);
	use_counters(count && types && values, 0);
}

void Extrae_counters(void)
{
	use_counters(false, 0);
}

void Extrae_next_hwc_set(void)
{
	use_counters(false, 1);
}

void Extrae_previous_hwc_set(void)
{
	use_counters(false, -1);
}

void Extrae_define_event_type(const extrae_type_t *type, const char *label, const unsigned *count,
                              const extrae_value_t *values, char *const *labels)
{
	if (!type)
		return;
	tracecc_label_type(*type, label);
	for (unsigned i = 0; count && values && labels && i < *count; i++)
		tracecc_label_value(*type, (int64_t)values[i], labels[i]);
}

/* The return address `level` calls above `caller`, or the outermost that is found. */
static const char *climb(const char *caller, unsigned level)
{
	void *stack[MOST_LEVELS];
	unsigned depth = level ? (unsigned)backtrace(stack, MOST_LEVELS) : 0;
	for (unsigned i = 0; i < depth; i++)
		if (stack[i] == caller)
			return stack[level < depth - i ? i + level : depth - 1];
	return caller;
}

static void leave_function(struct thread *thread)
{
	for (uint32_t depth = thread->depth; depth--;) {
		const struct definition *definition = definition_of(thread->frames[depth]);
		if (definition->type == TYPE_USER_FUNCTION && definition->address) {
			thread_unwind(thread, depth, clock_ticks());
			return;
		}
	}
	say_once("end", "Extrae_user_function(0) finds no function that was entered; it is ignored.");
}

static unsigned long long mark_function(unsigned enter, unsigned level, const char *caller)
{
	struct thread *thread = thread_acquire_for(RECORD_USER);
	if (!thread)
		return 0;
	if (enter) {
		caller = climb(caller, level);
		uint32_t id = code_id(TYPE_USER_FUNCTION, caller - 1);
		thread_enter(thread, id, clock_ticks());
	} else {
		leave_function(thread);
	}
	thread_release(thread);
	return enter ? (uintptr_t)caller : 0;
}

unsigned long long Extrae_user_function(unsigned enter)
{
	return mark_function(enter, 0, CALLER);
}

unsigned long long Extrae_user_function_at_level(unsigned enter, unsigned level)
{
	return mark_function(enter, level, CALLER);
}

void Extrae_shutdown(void)
{
	tracecc_pause();
}

void Extrae_restart(void)
{
	tracecc_resume();
}

void Extrae_set_tracing_tasks(unsigned from, unsigned to)
{
	process_settings();
	window_choose_ranks(&(struct ranges){1, {{from < to ? from : to, from < to ? to : from}}});
}

/* Only a source that TRACECC_RECORD has can be switched on again. */
static void switch_source(enum record source, bool on)
{
	if (!on)
		process_ignored |= source;
	else if (process_records(RECORD_USER))
		process_ignored &= ~(process_settings()->record & source);
}

void Extrae_set_options(int options)
{
	bool shows_mpi = options & EXTRAE_MPI_OPTION && process_settings()->record & RECORD_MPI;
	process_muted = (shows_mpi ? 0U : MUTED_MPI) | (options & EXTRAE_CALLER_OPTION ? 0U : MUTED_CALLERS) |
	                (options & EXTRAE_HWC_OPTION ? 0U : MUTED_COUNTERS) |
	                (options & EXTRAE_SAMPLING_OPTION ? 0U : MUTED_SAMPLES);
	switch_source(RECORD_OPENMP, options & EXTRAE_OMP_OPTION);
	switch_source(RECORD_PTHREAD, options & EXTRAE_PTHREAD_OPTION);
}

void Extrae_tracing_mode(unsigned long long threshold)
{
	process_keep_bursts(threshold);
}

/* Fortran passes everything by reference. */

static void is_initialized_f(int32_t *how)
{
	*how = (int32_t)Extrae_is_initialized();
}

static void event_f(const extrae_type_t *type, const extrae_value_t *value)
{
	Extrae_event(*type, *value);
}

static void nevent_f(const unsigned *count, const extrae_type_t *types, const extrae_value_t *values)
{
	Extrae_nevent(*count, types, values);
}

static void eventandcounters_f(const extrae_type_t *type, const extrae_value_t *value)
{
	Extrae_eventandcounters(*type, *value);
}

static void neventandcounters_f(const unsigned *count, const extrae_type_t *types, const extrae_value_t *values)
{
	Extrae_neventandcounters(*count, types, values);
}

static void define_event_type_f(const extrae_type_t *type, const char *label, const int32_t *count,
                                const extrae_value_t *values, const char *labels, size_t length, size_t each_length)
{
	char copy[NAME_BYTES];
	tracecc_label_type(*type, name_from_fortran(copy, label, length));
	for (int32_t i = 0; i < *count; i++, labels += each_length)
		tracecc_label_value(*type, (int64_t)values[i], name_from_fortran(copy, labels, each_length));
}

static void user_function_f(const unsigned *enter)
{
	mark_function(*enter, 0, CALLER);
}

static void user_function_at_level_f(const unsigned *enter, const unsigned *level)
{
	mark_function(*enter, *level, CALLER);
}

static void set_tracing_tasks_f(const unsigned *from, const unsigned *to)
{
	Extrae_set_tracing_tasks(*from, *to);
}

static void set_options_f(const int32_t *options)
{
	int sampling = *options & FORTRAN_SAMPLING_OPTION ? EXTRAE_SAMPLING_OPTION : 0;
	Extrae_set_options(*options | sampling | EXTRAE_PTHREAD_OPTION | EXTRAE_PTHREAD_HWC_OPTION);
}

static void tracing_mode_f(const unsigned long long *threshold)
{
	Extrae_tracing_mode(*threshold);
}

#define PREFIXED(Prefix, prefix, name, fortran) \
	ALIAS(Prefix##_##name, Extrae_##name);  \
	ALIAS(prefix##_##name##_, fortran)
#define NAMES(name, fortran)                           \
	ALIAS(extrae_##name##_, fortran);              \
	PREFIXED(MPItrace, mpitrace, name, fortran);   \
	PREFIXED(OMPItrace, ompitrace, name, fortran); \
	PREFIXED(OMPtrace, omptrace, name, fortran);   \
	PREFIXED(SEQtrace, seqtrace, name, fortran)

NAMES(init, Extrae_init);
NAMES(is_initialized, is_initialized_f);
NAMES(fini, Extrae_fini);
NAMES(flush, Extrae_flush);
NAMES(get_version, Extrae_get_version);
NAMES(event, event_f);
NAMES(nevent, nevent_f);
NAMES(eventandcounters, eventandcounters_f);
NAMES(neventandcounters, neventandcounters_f);
NAMES(define_event_type, define_event_type_f);
NAMES(user_function, user_function_f);
NAMES(user_function_at_level, user_function_at_level_f);
NAMES(counters, Extrae_counters);
NAMES(next_hwc_set, Extrae_next_hwc_set);
NAMES(previous_hwc_set, Extrae_previous_hwc_set);
NAMES(shutdown, Extrae_shutdown);
NAMES(restart, Extrae_restart);
NAMES(set_tracing_tasks, set_tracing_tasks_f);
NAMES(set_options, set_options_f);
NAMES(tracing_mode, tracing_mode_f);
