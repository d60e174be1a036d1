/* fortran.h: the wrappers of one Fortran binding. Each hands its arguments to the library's own binding, so
 * that array sections, strings and special addresses stay the library's business.
 *
 * The file that includes this one defines:
 *   ROUTES                   the routes of its module
 *   TELL_CONSTANTS           its routine in fortran_constants.F90
 *   LARGE_COUNTS             1 for the large-count forms, else 0
 *   SYMBOL(stem, buffer)     the linker's name for a call; `buffer` is BUFFER_SUFFIX if the call has a buffer
 *   PROFILING_PREFIX         what stands for "mpi" in the library's second name for it
 *   BUFFER_ADDRESS(buffer)   where the data of such an argument lie
 *   SPELLINGS(name, symbol, parameters)   any further name of a wrapper */
#ifndef RUNTIME_MPI_BINDINGS_FORTRAN_H
#define RUNTIME_MPI_BINDINGS_FORTRAN_H

#include "runtime/mpi/bindings/parameters.h"
#include "runtime/mpi/bindings/route.h"

static struct mpi_binding binding = {.fortran = true, .large = LARGE_COUNTS};
static MPI_Fint world_handle;

static void learn_constants(void *in_place, void *status_ignore, void *statuses_ignore, const MPI_Fint *status_size,
                            const MPI_Fint *world)
{
	world_handle = *world;
	binding.in_place = in_place;
	binding.status_ignore = status_ignore;
	binding.statuses_ignore = statuses_ignore;
	binding.status_bytes = (size_t)*status_size * sizeof(MPI_Fint);
}

void TELL_CONSTANTS(__typeof__(learn_constants) *learn);

#define IS_FORTRAN true
#define VALUE_OF(name, type) _Generic((type)0, int : (int)*(MPI_Fint *)name, default : *(type *)name)
#define HANDLE_OF(name) *(MPI_Fint *)name
#define ADDRESS_OF(name) (BUFFER_ADDRESS(name) == binding.in_place ? MPI_IN_PLACE : BUFFER_ADDRESS(name))
#define TAKE_PATH(name, type, field) \
	call.field = name;           \
	call.path_length = (unsigned)name##_length;
#define TAKE_HANDLE GLANCE_POINTER
#define TAKE_COMM(name, type, field) \
	call.field = *(MPI_Fint *)name == world_handle ? MPI_COMM_WORLD : PMPI_Comm_f2c(*(MPI_Fint *)name);
#define TAKE_DATATYPE(name, type, field) \
	call.field.datatypes = name;     \
	call.field.datatype_for_each = false;

#define DECLARE(name, type, kind, field) void *name,
#define PASS_ON(name, type, kind, field) PASS(name, type, kind, field),
#define DECLARE_LENGTH(name, type, kind, field) IF(IS_TEXT, kind, LENGTH_PARAMETER, DROP)(name)
#define PASS_LENGTH(name, type, kind, field) IF(IS_TEXT, kind, LENGTH_ARGUMENT, DROP)(name)
#define LENGTH_PARAMETER(name) , size_t name##_length
#define LENGTH_ARGUMENT(name) , name##_length
#define DROP(name)
#define SUFFIX_IF_BUFFER(name, type, kind, field) IF(IS_BUFFER, kind, BUFFER_SUFFIX, )

/* In mpi_f08, `ierror` may be absent. */
#define DEFINE_WRAPPER(routine, kind, name, symbol, parameters, names, glance, take, arguments) \
	PUBLIC void library_##name parameters __asm__(PROFILING_PREFIX symbol);                 \
	SPELLINGS(name, symbol, parameters)                                                     \
	ROUTED(void, name, routine, "mpi" symbol, PROFILING_PREFIX symbol, parameters, names)   \
	{                                                                                       \
		MPI_Fint error = MPI_SUCCESS;                                                   \
		FORWARD(name, routine, kind, &binding, glance, take, , arguments)               \
		if (ierror)                                                                     \
			*ierror = error;                                                        \
	}

#define WRAP(routine, kind, name, stem, ...)                                                                     \
	DEFINE_WRAPPER(routine, kind, name, SYMBOL(stem, FOR_EACH(SUFFIX_IF_BUFFER, NOTHING, __VA_ARGS__)),      \
	               (FOR_EACH(DECLARE, NOTHING, __VA_ARGS__) MPI_Fint *                                       \
	                ierror FOR_EACH(DECLARE_LENGTH, NOTHING, __VA_ARGS__)),                                  \
	               (FOR_EACH(NAME, COMMA, __VA_ARGS__), ierror FOR_EACH(PASS_LENGTH, NOTHING, __VA_ARGS__)), \
	               FOR_EACH(GLANCE, NOTHING, __VA_ARGS__), FOR_EACH(TAKE, NOTHING, __VA_ARGS__),             \
	               (FOR_EACH(PASS_ON, NOTHING, __VA_ARGS__) & error FOR_EACH(PASS_LENGTH, NOTHING, __VA_ARGS__)))

#define UNIQUE(...)
#define COUNTED(Name, name, type, value, state, behaviour, ...) \
	WRAP(ROUTINE_##Name, REPEAT_OF(behaviour), name, "_" #name, __VA_ARGS__)

#if LARGE_COUNTS
#define COUNT_TYPE MPI_Count
#define CALL(...)
#else
#define COUNT_TYPE int
#define CALL COUNTED

DEFINE_WRAPPER(ROUTINE_Init, never, init, SYMBOL("_init", ), (MPI_Fint * ierror), (ierror), , , (&error))
DEFINE_WRAPPER(ROUTINE_Init, never, init_thread, SYMBOL("_init_thread", ),
               (void *required, void *provided, MPI_Fint *ierror), (required, provided, ierror), , ,
               (required, provided, &error))
DEFINE_WRAPPER(ROUTINE_Finalize, never, finalize, SYMBOL("_finalize", ), (MPI_Fint * ierror), (ierror), , , (&error))
DEFINE_WRAPPER(ROUTINE_Buffer_flush, never, buffer_flush, SYMBOL("_buffer_flush", ), (MPI_Fint * ierror), (ierror), , ,
               (&error))

/* The standard gives MPI_Pcontrol no ierror, but some libraries have one, and only ever report success. Some tools take
 * a name in its place, whose length follows. */
PUBLIC void library_pcontrol(MPI_Fint *level, void *ierror,
                             size_t length) __asm__(PROFILING_PREFIX SYMBOL("_pcontrol", ));
SPELLINGS(pcontrol, SYMBOL("_pcontrol", ), (MPI_Fint * level, void *ierror, size_t length))
ROUTED(void, pcontrol, ROUTINE_COUNT, "mpi" SYMBOL("_pcontrol", ), PROFILING_PREFIX SYMBOL("_pcontrol", ),
       (MPI_Fint * level, void *ierror, size_t length), (level, ierror, length))
{
	struct mpi_call call;
	struct detour detour = route_enter(&ROUTES, &route_pcontrol, &call);
	call_control((int)*level);
	(detour.target ? (__typeof__(library_pcontrol) *)detour.target : library_pcontrol)(level, ierror, length);
	route_leave(&detour);
}
#endif

#include "runtime/mpi/calls.def"

#if defined OPEN_MPI && !LARGE_COUNTS
#undef COUNTED
#define COUNTED(Name, name, type, value, state, behaviour, ...) \
	WRAP(ROUTINE_##Name, REPEAT_OF(behaviour), name##_x, "x_" #name, __VA_ARGS__)
#define ONLY_PERSISTENT
#include "runtime/mpi/calls.def"
#endif

#if !LARGE_COUNTS
static int give_no_status(void *state, MPI_Status *status)
{
	(void)state;
	*status = (MPI_Status){0};
	return MPI_SUCCESS;
}

static int free_nothing(void *state)
{
	(void)state;
	return MPI_SUCCESS;
}

static int cancel_nothing(void *state, int is_complete)
{
	(void)state, (void)is_complete;
	return MPI_SUCCESS;
}

/* The standard says 1, but the mpi_f08 of some MPICH releases counts from 0. So the library is asked, once, with
 * a request that needs no communicator: a program that uses only sessions has no predefined one. */
static int first_index(bool some)
{
	static _Atomic int known[2] = {-1, -1};
	if (known[some] < 0) {
		MPI_Request request;
		call_is_private = true;
		PMPI_Grequest_start(give_no_status, free_nothing, cancel_nothing, NULL, &request);
		PMPI_Grequest_complete(request);
		MPI_Fint handle = PMPI_Request_c2f(request), one = 1, count, index = 1, error;
		MPI_Status status;
		if (some)
			library_waitsome(&one, &handle, &count, &index, &status, &error);
		else
			library_waitany(&one, &handle, &index, &status, &error);
		call_is_private = false;
		known[some] = (int)index;
	}
	return known[some];
}
#endif

__attribute__((constructor(102))) static void describe_binding(void)
{
	TELL_CONSTANTS(learn_constants);
#if !LARGE_COUNTS
	binding.first_index = first_index;
#endif
}

#endif
