/* extrae_user_events.h: Tracecc's form of Extrae's user interface. New code is better served by tracecc.h. */
#ifndef TRACECC_EXTRAE_USER_EVENTS_H
#define TRACECC_EXTRAE_USER_EVENTS_H

#include "extrae_types.h"
#include "extrae_version.h"

/* Each function also goes by the prefixes of Extrae's forerunners. */
#define TRACECC_EXTRAE_(result, name, parameters)                                                           \
	__attribute__((visibility("default"))) result Extrae_##name parameters, MPItrace_##name parameters, \
		OMPItrace_##name parameters, OMPtrace_##name parameters, SEQtrace_##name parameters

#ifdef __cplusplus
extern "C" {
#endif

TRACECC_EXTRAE_(void, init, (void));
TRACECC_EXTRAE_(extrae_init_type_t, is_initialized, (void));
TRACECC_EXTRAE_(void, fini, (void));
TRACECC_EXTRAE_(void, flush, (void));
TRACECC_EXTRAE_(void, get_version, (unsigned *major, unsigned *minor, unsigned *revision));

TRACECC_EXTRAE_(void, event, (extrae_type_t type, extrae_value_t value));
TRACECC_EXTRAE_(void, nevent, (unsigned count, const extrae_type_t *types, const extrae_value_t *values));
TRACECC_EXTRAE_(void, eventandcounters, (extrae_type_t type, extrae_value_t value));
TRACECC_EXTRAE_(void, neventandcounters, (unsigned count, const extrae_type_t *types, const extrae_value_t *values));
TRACECC_EXTRAE_(void, define_event_type,
                (const extrae_type_t *type, const char *label, const unsigned *count, const extrae_value_t *values,
                 char *const *labels));
TRACECC_EXTRAE_(unsigned long long, user_function, (unsigned enter));
TRACECC_EXTRAE_(unsigned long long, user_function_at_level, (unsigned enter, unsigned level));

TRACECC_EXTRAE_(void, counters, (void));
TRACECC_EXTRAE_(void, next_hwc_set, (void));
TRACECC_EXTRAE_(void, previous_hwc_set, (void));

TRACECC_EXTRAE_(void, shutdown, (void));
TRACECC_EXTRAE_(void, restart, (void));
TRACECC_EXTRAE_(void, set_tracing_tasks, (unsigned from, unsigned to));
TRACECC_EXTRAE_(void, set_options, (int options));
TRACECC_EXTRAE_(void, tracing_mode, (unsigned long long threshold));

TRACECC_EXTRAE_(void, init_UserCommunication, (struct extrae_UserCommunication * communication));
TRACECC_EXTRAE_(void, init_CombinedEvents, (struct extrae_CombinedEvents * events));
TRACECC_EXTRAE_(void, emit_CombinedEvents, (struct extrae_CombinedEvents * events));
TRACECC_EXTRAE_(void, function_from_address, (extrae_type_t type, void *address));
TRACECC_EXTRAE_(void, notify_new_pthread, (void));
TRACECC_EXTRAE_(void, set_num_tentative_threads, (int count));
TRACECC_EXTRAE_(void, change_num_threads, (unsigned count));

#pragma GCC visibility push(default)
void Extrae_register_codelocation_type(extrae_type_t function_type, extrae_type_t line_type, const char *function_label,
                                       const char *line_label);
void Extrae_register_function_address(void *address, const char *name, const char *file, unsigned line);
void Extrae_set_threadid_function(unsigned (*function)(void));
void Extrae_set_numthreads_function(unsigned (*function)(void));
void Extrae_resume_virtual_thread(unsigned thread);
void Extrae_suspend_virtual_thread(void);
void Extrae_register_stacked_type(extrae_type_t type);
void Extrae_set_taskid_function(unsigned (*function)(void));
void Extrae_set_numtasks_function(unsigned (*function)(void));
void Extrae_set_barrier_tasks_function(void (*function)(void));
void Extrae_set_thread_name(unsigned thread, const char *name);
#pragma GCC visibility pop

/* These only say that Tracecc lacks their effect. */
TRACECC_EXTRAE_(void, network_counters, (void));
TRACECC_EXTRAE_(void, network_routes, (int rank));

#ifdef __cplusplus
}
#endif

#undef TRACECC_EXTRAE_

#endif
