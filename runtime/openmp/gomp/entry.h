/* entry.h: the adapter for GCC's libgomp, which has no interface for tools. A reference to one of its entry points is
 * pointed at a "gate", which runs that entry's handler, which calls the real function.
 *
 * A process may hold several copies of libgomp, as Python's wheels bring them, so a gate belongs to one function of one
 * copy. All arguments and results are integers or pointers. Most handlers get copies of as many as the longest list
 * has, and pass them on. */
#ifndef RUNTIME_OPENMP_GOMP_ENTRY_H
#define RUNTIME_OPENMP_GOMP_ENTRY_H

#include "runtime/core/system/registers.h"
#include "runtime/openmp/model/construct.h"

#define GOMP_LATER_PARAMETERS \
	intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g, intptr_t h, intptr_t i, intptr_t j, intptr_t k
#define GOMP_LATER_ARGUMENTS c, d, e, f, g, h, i, j, k
#define GOMP_PARAMETERS intptr_t a, intptr_t b, GOMP_LATER_PARAMETERS
#define GOMP_ARGUMENTS a, b, GOMP_LATER_ARGUMENTS
#define GOMP_IGNORE_ARGUMENTS      \
	(void)(long[])             \
	{                          \
		REGISTER_ARGUMENTS \
	}

typedef intptr_t gomp_function(GOMP_PARAMETERS);
typedef long gomp_stub(REGISTER_PARAMETERS);

/* The functions of one copy that a handler calls. */
struct gomp_callees {
	gomp_function *real;
	int (*test)(void *lock); /* for a lock routine */
	int (*thread_number)(void), (*team_size)(void);
};

struct gomp_gate {
	gomp_stub *next;   /* `record`, or what goes to the real function instead if a hook has done that work */
	gomp_stub *record; /* the handler, or what copies its arguments */
	gomp_function *handler;
	enum openmp_construct construct;
	struct gomp_callees callees;
};

/* Set by the gate. A handler reads it before it calls anything. */
extern THREAD_LOCAL struct gomp_arrival {
	const struct gomp_gate *gate;
	const char *return_address;
} gomp_arrival MODULE_LOCAL;

/* Marks a function that calls the program's code. That code may end in a jump to an entry point, whose return address
 * then says nothing of the program. */
#define GOMP_CALLS_PROGRAM __attribute__((section("tracecc_gomp_callers"), noinline))
extern const char __start_tracecc_gomp_callers[] MODULE_LOCAL, __stop_tracecc_gomp_callers[] MODULE_LOCAL;

/* The instruction that called the entry point, or NULL. */
HOT_INLINE const void *gomp_call_site(void)
{
	const char *address = gomp_arrival.return_address - 1;
	return address >= __start_tracecc_gomp_callers && address < __stop_tracecc_gomp_callers ? NULL : address;
}

/* Of GOMP_task's flags. */
enum { GOMP_DEPEND_FLAG = 1 << 3, GOMP_DETACH_FLAG = 1 << 13 };

gomp_function gomp_parallel, gomp_parallel_with_reductions, gomp_parallel_start, gomp_parallel_end, gomp_open,
	gomp_close, gomp_single, gomp_wait, gomp_taskgroup_end, gomp_taskwait_with_depend, gomp_taskloop;

/* The frequent calls whose arguments fit in registers. Their gates jump straight to these. */
gomp_stub gomp_region, gomp_barrier, gomp_taskwait, gomp_acquire, gomp_release, gomp_set, gomp_test, gomp_unset;

/* Its gate jumps straight to it too, and it reads only the later arguments that it needs. */
intptr_t gomp_task(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, ...);

HOT_INLINE gomp_stub *gomp_real_stub(const struct gomp_gate *gate)
{
	return (gomp_stub *)(void (*)(void))gate->callees.real;
}

#endif
