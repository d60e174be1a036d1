/* call.h: one MPI call in progress. The wrapper of any binding fills in its arguments, and then does this:
 *
 *	bool watched = call_begin(&call, routine, binding, __builtin_return_address(0));
 *	int error = PMPI_...;
 *	if (watched)
 *		call_end(&call, error);
 */
#ifndef RUNTIME_MPI_BINDINGS_CALL_H
#define RUNTIME_MPI_BINDINGS_CALL_H

#include "runtime/mpi/common/call_state.h"

/* Follows the declaration of something that the Fortran bindings use, which are a module of their own. */
#define BINDING_API(name) RELEASE_API(mpi, name)

/* Every call enters here. `caller` is the return address in the program. */
bool call_begin(struct mpi_call *call, enum mpi_routine routine, const struct mpi_binding *binding, const void *caller)
	BINDING_API(call_begin);
void call_end(struct mpi_call *call, int error) BINDING_API(call_end);

/* While this is set, the thread's calls are the tracer's own, and go straight to MPI. */
extern THREAD_LOCAL bool call_is_private BINDING_API(call_is_private);

/* MPI_Pcontrol. */
void call_control(int level) BINDING_API(call_control);

#endif
