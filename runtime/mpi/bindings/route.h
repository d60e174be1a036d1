/* route.h: where a wrapper sends its call when the process has another PMPI library, here called a tool.
 *
 * The program's call must reach the tool, and the trace must show what MPI was really asked, since a tool may change
 * ranks or communicators. So the tool's references to PMPI_ names are pointed back at the wrappers:
 *
 *	program -> wrapper -> tool -> wrapper, which records -> MPI
 *
 * A tool that is linked into the executable takes the first wrapper's place. If a tool has no such reference, because
 * it uses dlsym or builds the call from others, the first wrapper records, and calls within the tool are ignored. */
#ifndef RUNTIME_MPI_BINDINGS_ROUTE_H
#define RUNTIME_MPI_BINDINGS_ROUTE_H

#include <stdatomic.h>

#include "runtime/loader/mpi_module.h"
#include "runtime/mpi/bindings/call.h"
#include "runtime/mpi/common/repeat_kinds.h"

typedef void route_function(void);

/* One for each wrapper. */
struct route {
	_Atomic bool plain;  /* there is no tool, so the wrapper needs nothing else from this file */
	bool recorded_later; /* the call will come to a wrapper again */
	bool is_replaced;    /* the executable has a tool's function of this name */
	bool may_return;     /* the tool uses dlsym, by which it may find this wrapper again */
	enum mpi_routine routine;
	const char *name, *profiling_name;
	route_function *wrapper;
	route_function *from_tool; /* sets route_from_tool, and goes on in the wrapper */
	route_function *linked;    /* what the linker made of `name` */
	route_function *tool;      /* or NULL */
	route_function *library;   /* NULL unless the executable's own reference to MPI's function was redirected */
};

/* The routes of a module, which lie in a section of their own. */
struct routes {
	struct route *first, *end;
	struct routes *next;
	_Atomic bool in_use;
};

extern THREAD_LOCAL bool route_from_tool BINDING_API(route_from_tool);

void routes_open(struct routes *routes) BINDING_API(routes_open);

/* The loader module calls this for each new library that uses profiling names. */
void routes_notice(const struct object *object) BINDING_API(routes_notice);

/* A call that a wrapper has handed to a tool. */
struct tool_call {
	const struct route *route;
	uintptr_t address; /* of its struct mpi_call, on the stack; 0 if there is none */
	bool covers;       /* the call or one around it is recorded, so calls within it are ignored */
};

struct detour {
	route_function *target; /* NULL: the profiling name */
	bool records;
	struct tool_call outer;
};

/* These two surround a call whose route is not plain. */
struct detour route_enter(struct routes *routes, const struct route *route, struct mpi_call *call)
	BINDING_API(route_enter);
void route_leave(const struct detour *detour) BINDING_API(route_leave);

/* These are public so that all copies of a module in a process use the routes of the first copy. */
extern struct routes tracecc_mpi_c_routes BINDING_API(c_routes);
extern struct routes tracecc_mpi_fortran_routes BINDING_API(fortran_routes);
extern struct routes tracecc_mpi_f08_routes BINDING_API(f08_routes);

#define DEFINE_ROUTES(list)                                                                                        \
	__attribute__((visibility("hidden"))) extern struct route __start_##list##_list[], __stop_##list##_list[]; \
	struct routes list = {.first = __start_##list##_list, .end = __stop_##list##_list};                        \
	__attribute__((constructor(101))) static void open_routes(void)                                            \
	{                                                                                                          \
		mpi_module_resolve(__start_##list##_list);                                                         \
		routes_open(&list);                                                                                \
	}

/* Starts the definition of wrap_ID, in a file that defines ROUTES as the name of its module's routes. The public name
 * is weak, so that a program may define it itself. Names are given to the assembler, so that our parameters need not
 * be const just where the library's are. */
#define ROUTED(result, id, its_routine, symbol, profiling_symbol, parameters, arguments)                     \
	static result wrap_##id parameters;                                                                  \
	PUBLIC result linked_##id parameters __asm__(symbol) __attribute__((weak, alias("wrap_" #id)));      \
	static result from_tool_##id parameters                                                              \
	{                                                                                                    \
		route_from_tool = true;                                                                      \
		return wrap_##id arguments;                                                                  \
	}                                                                                                    \
	__attribute__((section(QUOTE(ROUTES) "_list"), aligned(8), used)) static struct route route_##id = { \
		.routine = its_routine,                                                                      \
		.name = symbol,                                                                              \
		.profiling_name = profiling_symbol,                                                          \
		.wrapper = (route_function *)wrap_##id,                                                      \
		.from_tool = (route_function *)from_tool_##id,                                               \
		.linked = (route_function *)linked_##id,                                                     \
	};                                                                                                   \
	__attribute__((noinline)) static result wrap_##id parameters

/* The body of a wrapper, in a file that defines IS_FORTRAN. `glance` and `take` are the parameters' (parameters.h), and
 * `assign` is what stands before the library's call to set `error`. */
#define FORWARD(id, routine, kind, its_binding, glance, take, assign, arguments)                                      \
	struct mpi_call call;                                                                                         \
	const void *caller = __builtin_return_address(0);                                                             \
	uint64_t call_key = repeat_key((uint64_t)(routine) << 48, (uintptr_t)caller);                                 \
	bool has_key = true, is_plain = atomic_load_explicit(&route_##id.plain, memory_order_relaxed);                \
	call.key = 0;                                                                                                 \
	call.binding = its_binding;                                                                                   \
	glance;                                                                                                       \
	if (LIKELY(is_plain && has_key && PASTE(repeat_begin_, kind)(&call, call_key))) {                             \
		if (IS_FORTRAN)                                                                                       \
			call_forwarded = routine;                                                                     \
		assign library_##id arguments;                                                                        \
		if (IS_FORTRAN)                                                                                       \
			call_forwarded = ROUTINE_COUNT;                                                               \
		if (UNLIKELY(error != MPI_SUCCESS || !PASTE(repeat_end_, kind)(&call)))                               \
			call_leave_instead(&call, routine, (int)error);                                               \
	} else {                                                                                                      \
		take;                                                                                                 \
		struct detour detour =                                                                                \
			is_plain ? (struct detour){.records = true} : route_enter(&ROUTES, &route_##id, &call);       \
		bool watched = detour.records && call_enter(&call, routine, caller);                                  \
		assign detour.target ? ((__typeof__(library_##id) *)detour.target)arguments : library_##id arguments; \
		if (!is_plain)                                                                                        \
			route_leave(&detour);                                                                         \
		if (watched)                                                                                          \
			call_leave(&call, (int)error);                                                                \
	}

#endif
