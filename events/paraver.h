/* paraver.h: the numbers of the Paraver format, from states.def and types.def. */
#ifndef EVENTS_PARAVER_H
#define EVENTS_PARAVER_H

#include <stdbool.h>
#include <stdint.h>

enum state {
#define STATE(name, number, ...) STATE_##name = number,
#include "events/states.def"
#undef STATE
};

enum event_type {
#define EVENT_TYPE(name, number, ...) TYPE_##name = number,
#include "events/types.def"
#undef EVENT_TYPE
};

/* Types below this are left to programs. */
enum { FIRST_OWN_TYPE = 30000000 };

/* Whether the merge gives a definition's label a number in place of its value. */
static inline bool value_is_numbered(uint32_t type, int64_t value)
{
	return !value && type >= FIRST_OWN_TYPE;
}

/* Of the thread itself: PAPI's presets and native events, and PMAPI's. */
static inline bool type_is_core_counter(uint32_t type)
{
	return type / 1000000 == 42 || type / 1000000 == 44 || type / 1000000 == 48;
}

/* Of a whole socket. The first numbers of their million are the heap's sizes. */
static inline bool type_is_uncore_counter(uint32_t type)
{
	return type / 1000000 == 46 && type > TYPE_HEAP_USED;
}

static inline bool type_is_counter(uint32_t type)
{
	return type_is_core_counter(type) || type_is_uncore_counter(type);
}

static inline bool type_is_mpi_call(uint32_t type)
{
	return type - TYPE_MPI_POINT_TO_POINT <= TYPE_MPI_IO - TYPE_MPI_POINT_TO_POINT;
}

/* The values of TYPE_CUT_SHORT: why a row ends before the program did. */
enum cut_short { CUT_KILLED = 1, CUT_STOPPED, CUT_DAMAGED, CUT_EXITED };

/* Whether the process went on after the cut, with its tracing disabled. */
static inline bool cut_disables(uint64_t why)
{
	return why == CUT_STOPPED || why == CUT_DAMAGED;
}

/* A call stack is a series of notes on one line: addresses, innermost first, each defined with the type of the last
 * level that is wanted. The merge, which knows what was inlined, gives them their levels. */
enum { MOST_CALLERS = 64 };

enum { PARAVER_MAX_ROWS = 65535 };

/* A comment that starts so, just after the communicator lines, says how the trace was made or what it lacks. */
#define PARAVER_NOTE "# tracecc: "
/* Starts the note that gives the nanoseconds that one event took to record. */
#define TRACE_EVENT_COST_NOTE "event cost "

/* Start the notes which say that threads worked unseen. */
#define PARAVER_NO_OPENMP_NOTE "OpenMP's constructs were not recorded"
#define PARAVER_NO_THREADS_NOTE "threads were not followed"

/* Starts the note that gives the job and its settings. */
#define PARAVER_RUN_NOTE "run with"

#endif
