/* c_binding.c: the wrappers for C. They are weak, so that a program may define any of them itself. */
#include "runtime/mpi/call.h"
#include "runtime/mpi/parameters.h"

#ifdef HAVE_MPIX_Barrier_init
#include <mpi-ext.h>
#endif

#define WRAPPER PUBLIC __attribute__((weak))

#define C_BINDING .status_ignore = MPI_STATUS_IGNORE, .statuses_ignore = MPI_STATUSES_IGNORE

#define FORWARD(routine, library_call)                                                    \
	bool watched = call_begin(&call, routine, &BINDING, __builtin_return_address(0)); \
	int error = library_call;                                                         \
	if (watched)                                                                      \
		call_end(&call, error);                                                   \
	return error;

#define TAKE_NUMBER(name, type, field) call.field = name;
#define TAKE_ADDRESS TAKE_NUMBER
#define TAKE_COMM TAKE_NUMBER
#define TAKE_DATATYPE(name, type, field) call.field.datatypes = &name, call.field.datatype_for_each = false;
#define DECLARE(name, type, kind, field) type name

/* The name is given to the assembler, so that our parameters need not be const just where the library's are. */
#define WRAP(Name, suffix, ...)                                                                           \
	WRAPPER int wrap_##Name##suffix(FOR_EACH(DECLARE, COMMA, __VA_ARGS__)) __asm__(                   \
		"MPI" QUOTE(C_INFIX) "_" #Name #suffix);                                                  \
	int wrap_##Name##suffix(FOR_EACH(DECLARE, COMMA, __VA_ARGS__))                                    \
	{                                                                                                 \
		struct call call;                                                                         \
		FOR_EACH(TAKE, NOTHING, __VA_ARGS__)                                                      \
		FORWARD(ROUTINE_##Name,                                                                   \
		        PASTE(PASTE(PMPI, C_INFIX), _##Name##suffix)(FOR_EACH(PASS, COMMA, __VA_ARGS__))) \
	}

static const struct binding ordinary = {C_BINDING};

#define BINDING ordinary
#define COUNT_TYPE int
#define DISPLACEMENT_TYPE int
#define UNIQUE(...)
#define CALL(Name, name, type, value, state, behaviour, ...) WRAP(Name, , __VA_ARGS__)
#define COUNTED CALL
#include "runtime/mpi/calls.def"

WRAPPER int MPI_Init(int *argc, char ***argv)
{
	struct call call;
	FORWARD(ROUTINE_Init, PMPI_Init(argc, argv))
}

WRAPPER int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
	struct call call;
	FORWARD(ROUTINE_Init, PMPI_Init_thread(argc, argv, required, provided))
}

WRAPPER int MPI_Finalize(void)
{
	struct call call;
	FORWARD(ROUTINE_Finalize, PMPI_Finalize())
}

WRAPPER int MPI_Pcontrol(const int level, ...)
{
	call_control(level);
	return PMPI_Pcontrol(level);
}

#ifdef HAVE_MPI_Send_c
static const struct binding large = {C_BINDING, .large = true};

#undef BINDING
#undef COUNT_TYPE
#undef DISPLACEMENT_TYPE
#undef CALL
#undef COUNTED
#define BINDING large
#define COUNT_TYPE MPI_Count
#define DISPLACEMENT_TYPE MPI_Aint
#define CALL(...)
#define COUNTED(Name, name, type, value, state, behaviour, ...) WRAP(Name, _c, __VA_ARGS__)
#include "runtime/mpi/calls.def"
#endif
