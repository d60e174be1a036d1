/* call.h: the long way (common/repeat.h) of recording one MPI call, which serves every call. The wrapper of any binding
 * fills in the arguments, the binding and the key, and then does this:
 *
 *	bool watched = call_enter(&call, routine, __builtin_return_address(0));
 *	int error = PMPI_...;
 *	if (watched)
 *		call_leave(&call, error);
 */
#ifndef RUNTIME_MPI_BINDINGS_CALL_H
#define RUNTIME_MPI_BINDINGS_CALL_H

#include "runtime/mpi/common/call_state.h"

/* `caller` is the return address in the program. */
bool call_enter(struct mpi_call *call, enum mpi_routine routine, const void *caller) BINDING_API(call_enter);
void call_leave(struct mpi_call *call, int error) BINDING_API(call_leave);

/* For a call that began the short way. */
void call_leave_instead(struct mpi_call *call, enum mpi_routine routine, int error) BINDING_API(call_leave_instead);

/* A library's Fortran binding may repeat the call in C. This is the routine to expect, and to ignore. */
extern THREAD_LOCAL enum mpi_routine call_forwarded BINDING_API(call_forwarded);

/* While this is set, the thread's calls are the tracer's own, and go straight to MPI. */
extern THREAD_LOCAL bool call_is_private BINDING_API(call_is_private);

/* MPI_Pcontrol. */
void call_control(int level) BINDING_API(call_control);

#endif
