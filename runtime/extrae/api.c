/* api.c: Extrae's user interface, for C and Fortran, over tracecc.h. */
#include <errno.h>
#include <execinfo.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "base/hash.h"
#include "runtime/api/include/tracecc.h"
#include "runtime/callers/hooks.h"
#include "runtime/common/name.h"
#include "runtime/core/code/code.h"
#include "runtime/core/process/job.h"
#include "runtime/core/process/process.h"
#include "runtime/core/process/window.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"
#include "runtime/counters/hooks.h"
#include "runtime/extrae/include/extrae.h"
#include "runtime/extrae/numbering.h"
#include "runtime/extrae/virtual_threads.h"

#define CALLER __builtin_return_address(0)

enum { MOST_LEVELS = 64, FORTRAN_SAMPLING_OPTION = 128 };

static _Atomic bool init_came_first;

static bool is_in_mpi(void)
{
	return this_process.has_joined && !this_process.has_left_mpi;
}

void Extrae_init(void)
{
	struct thread *thread = thread_acquire();
	if (thread)
		thread_release(thread);
	if (!is_in_mpi())
		init_came_first = true;
	numbering_follow();
}

extrae_init_type_t Extrae_is_initialized(void)
{
	if (init_came_first)
		return EXTRAE_INITIALIZED_EXTRAE_INIT;
	return is_in_mpi() ? EXTRAE_INITIALIZED_MPI_INIT : EXTRAE_NOT_INITIALIZED;
}

/* An MPI job's trace ends at MPI_Finalize, with both ends of every message. */
void Extrae_fini(void)
{
	if (!is_in_mpi())
		process_end_recording(0);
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

static void put_events(struct event_line *line, unsigned count, const extrae_type_t *types,
                       const extrae_value_t *values)
{
	for (unsigned i = 0; types && values && i < count; i++)
		virtual_thread_event(line, types[i], values[i]);
}

void Extrae_nevent(unsigned count, const extrae_type_t *types, const extrae_value_t *values)
{
	struct thread *thread = numbering_acquire();
	if (!thread)
		return;
	put_events(&(struct event_line){thread, clock_ticks(), 0}, count, types, values);
	thread_release(thread);
}

void Extrae_event(extrae_type_t type, extrae_value_t value)
{
	if (UNLIKELY(types_are_registered || numbering_is_given))
		Extrae_nevent(1, &type, &value);
	else
		tracecc_event(type, (int64_t)value);
}

/* Reads the counters, with the last event or at a time of their own. */
static void use_counters(bool with_last_event, int step)
{
	struct thread *thread = numbering_acquire();
	if (!thread)
		return;
	if (!with_last_event)
		thread_mark(thread, 0, clock_ticks());
	counters_read(thread, step);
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

/* Enters the function that holds `address`, or with NULL leaves the newest function that was entered by address. */
static void enter_or_leave(struct thread *thread, uint32_t type, const void *address, uint64_t ticks)
{
	if (address)
		thread_enter(thread, code_id(type, address), ticks);
	else if (!thread_leave_named(thread, type, NULL, ticks))
		say_once("end", "Extrae_user_function(0) finds no function that was entered; it is ignored.");
}

static unsigned long long mark_function(unsigned enter, unsigned level, const char *caller)
{
	struct thread *thread = numbering_acquire();
	if (!thread)
		return 0;
	caller = enter ? climb(caller, level) : NULL;
	enter_or_leave(thread, TYPE_USER_FUNCTION, caller ? caller - 1 : NULL, clock_ticks());
	thread_release(thread);
	return (uintptr_t)caller;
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
static void switch_source(enum record_source source, bool on)
{
	if (!on)
		recording_ignored |= source;
	else if (recording_includes(RECORD_USER))
		recording_ignored &= ~(process_settings()->record & source);
}

void Extrae_set_options(int options)
{
	bool shows_mpi = options & EXTRAE_MPI_OPTION && process_settings()->record & RECORD_MPI;
	recording_muted = (shows_mpi ? 0U : MUTED_MPI) | (options & EXTRAE_CALLER_OPTION ? 0U : MUTED_CALLERS) |
	                  (options & EXTRAE_HWC_OPTION ? 0U : MUTED_COUNTERS) |
	                  (options & EXTRAE_SAMPLING_OPTION ? 0U : MUTED_SAMPLES);
	switch_source(RECORD_OPENMP, options & EXTRAE_OMP_OPTION);
	switch_source(RECORD_PTHREAD, options & EXTRAE_PTHREAD_OPTION);
}

void Extrae_tracing_mode(unsigned long long threshold)
{
	process_keep_bursts(threshold);
}

void Extrae_function_from_address(extrae_type_t type, void *address)
{
	if (registered_type_of(type).line_type) {
		Extrae_event(type, (uintptr_t)address);
		return;
	}
	struct thread *thread = type == TYPE_USER_FUNCTION || type == TYPE_OMP_FUNCTION ? numbering_acquire() : NULL;
	if (!thread)
		return;
	enter_or_leave(thread, type, address, clock_ticks());
	thread_release(thread);
}

void Extrae_init_UserCommunication(struct extrae_UserCommunication *communication)
{
	*communication = (struct extrae_UserCommunication){0};
}

void Extrae_init_CombinedEvents(struct extrae_CombinedEvents *events)
{
	*events = (struct extrae_CombinedEvents){.UserFunction = EXTRAE_USER_FUNCTION_NONE};
}

/* A send and a receive belong together if their tags and IDs are equal, so the ID stands in for a communicator. */
static void record_communication(struct thread *thread, const struct extrae_UserCommunication *end, uint64_t ticks)
{
	static _Atomic uint64_t order;
	uint32_t partner = end->partner == EXTRAE_COMM_PARTNER_MYSELF ? this_process.id.rank : end->partner;
	thread_message(thread, end->type == EXTRAE_USER_SEND ? OP_SEND : OP_RECEIVE,
	               &(struct message_end){.communicator = hash_word(hash_text(0, "Extrae"), (uint64_t)end->id),
	                                     .order = ++order,
	                                     .logical = ticks,
	                                     .physical = ticks,
	                                     .bytes = end->size,
	                                     .tag = end->tag,
	                                     .peer = partner,
	                                     .hidden = thread->paused});
}

void Extrae_emit_CombinedEvents(struct extrae_CombinedEvents *events)
{
	struct thread *thread = numbering_acquire();
	if (!thread)
		return;
	struct event_line line = {thread, clock_ticks(), 0};
	if (events->UserFunction == EXTRAE_USER_FUNCTION_ENTER)
		line.ticks = thread_enter(thread, code_id(TYPE_USER_FUNCTION, (const char *)CALLER - 1), line.ticks);
	put_events(&line, events->nEvents, events->Types, events->Values);
	if (events->HardwareCounters || events->Callers || events->nCommunications)
		event_line_mark(&line);
	if (events->HardwareCounters)
		counters_read(thread, 0);
	if (events->Callers)
		callers_record(thread, CALLER);
	for (unsigned i = 0; events->Communications && i < events->nCommunications; i++)
		record_communication(thread, &events->Communications[i], line.ticks);
	if (events->UserFunction == EXTRAE_USER_FUNCTION_LEAVE)
		enter_or_leave(thread, TYPE_USER_FUNCTION, NULL, line.ticks);
	thread_release(thread);
}

/* Rows are made as threads appear, so none needs to be announced. Tasks never wait for each other, since only some of
 * them may be traced. */
#define UNUSED __attribute__((unused))
#define NEEDLESS(name, parameters) \
	void name parameters       \
	{                          \
	}

NEEDLESS(Extrae_notify_new_pthread, (void))
NEEDLESS(Extrae_set_num_tentative_threads, (UNUSED int count))
NEEDLESS(Extrae_change_num_threads, (UNUSED unsigned count))
NEEDLESS(Extrae_set_barrier_tasks_function, (UNUSED void (*function)(void)))

void Extrae_network_counters(void)
{
	static _Atomic bool was_said;
	const char *loss = "Extrae's network counters and routes are not supported";
	struct thread *thread = was_said || atomic_exchange(&was_said, true) ? NULL : thread_acquire_for(RECORD_USER);
	if (!thread)
		return;
	say_once(loss, "%s; the rest is recorded.", loss);
	definition_note("%s", loss);
	thread_release(thread);
}

void Extrae_network_routes(UNUSED int rank)
{
	Extrae_network_counters();
}

/* Fortran passes everything by reference. */

static bool is_mapped(const char *address)
{
	int error = errno;
	bool mapped = msync((void *)((uintptr_t)address & -getauxval(AT_PAGESZ)), 1, MS_ASYNC) == 0;
	errno = error;
	return mapped;
}

/* Extrae takes the labels as an array of C pointers. We also take an array of Fortran texts, and tell the two apart by
 * whether the first eight bytes are an address in the process. */
static bool holds_pointers(const void *labels)
{
	const char *const *pointers = labels;
	return (uintptr_t)labels % sizeof *pointers == 0 && (!*pointers || is_mapped(*pointers));
}

/* A length is passed only for a text, and is 1 for an array of single characters, which ends at a null byte. */
static void define_event_type_f(const extrae_type_t *type, const char *label, const int32_t *count,
                                const extrae_value_t *values, const void *labels, size_t length, size_t each_length)
{
	char copy[NAME_BYTES];
	bool pointers = *count <= 0 || !labels || holds_pointers(labels);
	tracecc_label_type(*type, name_from_fortran(copy, label, pointers && length <= 1 ? NAME_BYTES : length));
	for (int32_t i = 0; labels && i < *count; i++) {
		const char *text =
			pointers ? ((const char *const *)labels)[i] : (const char *)labels + (size_t)i * each_length;
		if (!pointers || is_mapped(text))
			tracecc_label_value(*type, (int64_t)values[i],
			                    name_from_fortran(copy, text, pointers ? NAME_BYTES : each_length));
	}
}

static void set_options_f(const int32_t *options)
{
	int sampling = *options & FORTRAN_SAMPLING_OPTION ? EXTRAE_SAMPLING_OPTION : 0;
	Extrae_set_options(*options | sampling | EXTRAE_PTHREAD_OPTION | EXTRAE_PTHREAD_HWC_OPTION);
}

/* Fortran's names have one underscore by default, two with -fsecond-underscore and none with -fno-underscoring or
 * bind(c). A program may have a function of its own by that last name. */
#define FORTRAN_NAMES(name, fortran) \
	ALIAS(name##_, fortran);     \
	ALIAS(name##__, fortran);    \
	ALIAS(name, fortran) __attribute__((weak))
#define C_NAMES(name)                           \
	ALIAS(MPItrace_##name, Extrae_##name);  \
	ALIAS(OMPItrace_##name, Extrae_##name); \
	ALIAS(OMPtrace_##name, Extrae_##name);  \
	ALIAS(SEQtrace_##name, Extrae_##name)
#define NAMES(name, fortran)                      \
	C_NAMES(name);                            \
	FORTRAN_NAMES(extrae_##name, fortran);    \
	FORTRAN_NAMES(mpitrace_##name, fortran);  \
	FORTRAN_NAMES(ompitrace_##name, fortran); \
	FORTRAN_NAMES(omptrace_##name, fortran);  \
	FORTRAN_NAMES(seqtrace_##name, fortran)

/* The same for a call whose Fortran form is one statement. */
#define FORTRAN(name, parameters, statement) \
	static void name##_f parameters      \
	{                                    \
		statement;                   \
	}                                    \
	NAMES(name, name##_f)

#define EVENT const extrae_type_t *type, const extrae_value_t *value

FORTRAN(is_initialized, (int32_t * how), *how = (int32_t)Extrae_is_initialized());
FORTRAN(event, (EVENT), Extrae_event(*type, *value));
FORTRAN(nevent, (const unsigned *count, EVENT), Extrae_nevent(*count, type, value));
FORTRAN(eventandcounters, (EVENT), Extrae_eventandcounters(*type, *value));
FORTRAN(neventandcounters, (const unsigned *count, EVENT), Extrae_neventandcounters(*count, type, value));
FORTRAN(user_function, (const unsigned *enter), mark_function(*enter, 0, CALLER));
FORTRAN(user_function_at_level, (const unsigned *enter, const unsigned *level), mark_function(*enter, *level, CALLER));
FORTRAN(set_tracing_tasks, (const unsigned *from, const unsigned *to), Extrae_set_tracing_tasks(*from, *to));
FORTRAN(tracing_mode, (const unsigned long long *threshold), Extrae_tracing_mode(*threshold));
FORTRAN(function_from_address, (const extrae_type_t *type, void *address),
        Extrae_function_from_address(*type, address));
NAMES(init, Extrae_init);
NAMES(fini, Extrae_fini);
NAMES(flush, Extrae_flush);
NAMES(get_version, Extrae_get_version);
NAMES(define_event_type, define_event_type_f);
NAMES(counters, Extrae_counters);
NAMES(next_hwc_set, Extrae_next_hwc_set);
NAMES(previous_hwc_set, Extrae_previous_hwc_set);
NAMES(shutdown, Extrae_shutdown);
NAMES(restart, Extrae_restart);
NAMES(set_options, set_options_f);
NAMES(notify_new_pthread, Extrae_notify_new_pthread);
NAMES(set_num_tentative_threads, Extrae_notify_new_pthread);
NAMES(change_num_threads, Extrae_notify_new_pthread);
NAMES(network_counters, Extrae_network_counters);
NAMES(network_routes, Extrae_network_counters);
C_NAMES(init_UserCommunication);
C_NAMES(init_CombinedEvents);
C_NAMES(emit_CombinedEvents);
