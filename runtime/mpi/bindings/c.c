/* c.c: the wrappers for C. */
#include "runtime/mpi/bindings/parameters.h"
#include "runtime/mpi/bindings/route.h"

#define ROUTES tracecc_mpi_c_routes
DEFINE_ROUTES(tracecc_mpi_c_routes)

#define C_BINDING .status_ignore = MPI_STATUS_IGNORE, .statuses_ignore = MPI_STATUSES_IGNORE

#define IS_FORTRAN false
#define VALUE_OF(name, type) name
#define HANDLE_OF(name) name
#define ADDRESS_OF(name) name
#define TAKE_PATH(name, type, field) \
	call.field = name;           \
	call.path_length = ~0U;
#define TAKE_HANDLE(name, type, field) call.field = &name;
#define TAKE_COMM TAKE_NUMBER
#define TAKE_DATATYPE(name, type, field) \
	call.field.datatypes = &name;    \
	call.field.datatype_for_each = false;
#define DECLARE(name, type, kind, field) type name

#define DEFINE_WRAPPER(routine, kind, id, symbol, parameters, names, glance, take, arguments) \
	PUBLIC int library_##id parameters __asm__("P" symbol);                               \
	ROUTED(int, id, routine, symbol, "P" symbol, parameters, names)                       \
	{                                                                                     \
		int error;                                                                    \
		FORWARD(id, routine, kind, &BINDING, glance, take, error =, arguments)        \
		return error;                                                                 \
	}

/* The function to which own_calls.h sends the tracer's calls of a PMPI_ name. */
#define DEFINE_OWN_CALL(id, parameters, names)                                                                      \
	int own_##id parameters __asm__("tracecc_mpi_own_" #id);                                                    \
	int own_##id parameters                                                                                     \
	{                                                                                                           \
		return route_##id.library ? ((__typeof__(own_##id) *)route_##id.library)names : library_##id names; \
	}

#define WRAP(Name, kind, id, symbol, ...)                                                            \
	DEFINE_WRAPPER(ROUTINE_##Name, kind, id, symbol, (FOR_EACH(DECLARE, COMMA, __VA_ARGS__)),    \
	               (FOR_EACH(NAME, COMMA, __VA_ARGS__)), FOR_EACH(GLANCE, NOTHING, __VA_ARGS__), \
	               FOR_EACH(TAKE, NOTHING, __VA_ARGS__), (FOR_EACH(PASS, COMMA, __VA_ARGS__)))

static const struct mpi_binding ordinary = {C_BINDING};

#define BINDING ordinary
#define COUNT_TYPE int
#define DISPLACEMENT_TYPE int
#define UNIQUE(...)
#define CALL(Name, name, type, value, state, behaviour, ...)              \
	WRAP(Name, REPEAT_OF(behaviour), Name, "MPI_" #Name, __VA_ARGS__) \
	DEFINE_OWN_CALL(Name, (FOR_EACH(DECLARE, COMMA, __VA_ARGS__)), (FOR_EACH(NAME, COMMA, __VA_ARGS__)))
#define COUNTED CALL
#include "runtime/mpi/calls.def"

DEFINE_WRAPPER(ROUTINE_Init, never, Init, "MPI_Init", (int *argc, char ***argv), (argc, argv), , , (argc, argv))
DEFINE_WRAPPER(ROUTINE_Init, never, Init_thread, "MPI_Init_thread",
               (int *argc, char ***argv, int required, int *provided), (argc, argv, required, provided), , ,
               (argc, argv, required, provided))
DEFINE_WRAPPER(ROUTINE_Finalize, never, Finalize, "MPI_Finalize", (void), (), , , ())
DEFINE_WRAPPER(ROUTINE_Buffer_flush, never, Buffer_flush, "MPI_Buffer_flush", (void), (), , , ())

/* Some tools take further arguments, such as a region's name. Those that lie in integer registers are passed on. */
PUBLIC int library_Pcontrol(int level, ...) __asm__("PMPI_Pcontrol");
ROUTED(int, Pcontrol, ROUTINE_COUNT, "MPI_Pcontrol", "PMPI_Pcontrol",
       (int level, void *a, void *b, void *c, void *d, void *e), (level, a, b, c, d, e))
{
	struct mpi_call call;
	struct detour detour = route_enter(&ROUTES, &route_Pcontrol, &call);
	call_control(level);
	int error = (detour.target ? (__typeof__(library_Pcontrol) *)detour.target : library_Pcontrol)(level, a, b, c,
	                                                                                               d, e);
	route_leave(&detour);
	return error;
}

/* Open MPI 4 has the persistent collectives as an extension. */
#ifdef OPEN_MPI
#undef CALL
#define CALL(Name, name, type, value, state, behaviour, ...) \
	WRAP(Name, REPEAT_OF(behaviour), Name##_x, "MPIX_" #Name, __VA_ARGS__)
#define ONLY_PERSISTENT
#include "runtime/mpi/calls.def"
#undef ONLY_PERSISTENT
#endif

static const struct mpi_binding large = {C_BINDING, .large = true};

#undef BINDING
#undef COUNT_TYPE
#undef DISPLACEMENT_TYPE
#undef CALL
#undef COUNTED
#define BINDING large
#define COUNT_TYPE MPI_Count
#define DISPLACEMENT_TYPE MPI_Aint
#define CALL(...)
#define COUNTED(Name, name, type, value, state, behaviour, ...) \
	WRAP(Name, REPEAT_OF(behaviour), Name##_c, "MPI_" #Name "_c", __VA_ARGS__)
#include "runtime/mpi/calls.def"
