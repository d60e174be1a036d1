/* arguments.h: reads what a call's pointers lead to, in whichever binding the call was made. */
#ifndef RUNTIME_MPI_COMMON_ARGUMENTS_H
#define RUNTIME_MPI_COMMON_ARGUMENTS_H

#include <stdatomic.h>

#include "runtime/mpi/common/call_state.h"

/* Also a Fortran LOGICAL. */
HOT_INLINE int argument_integer(const struct mpi_call *call, const void *list, int index)
{
	return call->binding->fortran ? (int)((const MPI_Fint *)list)[index] : ((const int *)list)[index];
}

HOT_INLINE bool argument_flag(const struct mpi_call *call)
{
	return argument_integer(call, call->flag, 0);
}

/* The place in the call's list of the request that it reports at `position`, from 0; or negative. */
HOT_INLINE int argument_index(const struct mpi_call *call, int position)
{
	int index = argument_integer(call, call->indices, position);
	if (index < 0 || !call->binding->first_index)
		return index;
	return index - call->binding->first_index(call->status_list);
}

#define ARGUMENT_HANDLE(call, type, f2c, list, index) \
	((call)->binding->fortran ? f2c(((const MPI_Fint *)(list))[index]) : ((const type *)(list))[index])

HOT_INLINE MPI_Request argument_request(const struct mpi_call *call, int index)
{
	return ARGUMENT_HANDLE(call, MPI_Request, PMPI_Request_f2c, call->requests, index);
}

/* MPI overwrites the handles of the requests that complete. This is not inlined: a compiler that knows a limit for the
 * count copies with an instruction that is slow to start. */
void argument_copy_requests(const struct mpi_call *call, MPI_Request *copy);

HOT_INLINE MPI_Message argument_message(const struct mpi_call *call)
{
	return ARGUMENT_HANDLE(call, MPI_Message, PMPI_Message_f2c, call->message, 0);
}

HOT_INLINE MPI_Comm argument_newcomm(const struct mpi_call *call)
{
	return ARGUMENT_HANDLE(call, MPI_Comm, PMPI_Comm_f2c, call->newcomm, 0);
}

HOT_INLINE bool argument_ignores_status(const struct mpi_call *call)
{
	return call->statuses == (call->status_list ? call->binding->statuses_ignore : call->binding->status_ignore);
}

/* Makes the library fill in a status even if the program wants none. */
HOT_INLINE void argument_need_status(struct mpi_call *call)
{
	if (argument_ignores_status(call))
		call->statuses = call->few_statuses;
}

/* Returns the status in C's form. A Fortran status is converted into `space`. */
HOT_INLINE const MPI_Status *argument_status(const struct mpi_call *call, int index, MPI_Status *space)
{
	if (!call->binding->fortran)
		return (const MPI_Status *)call->statuses + index;
	char *status = (char *)call->statuses + (size_t)index * call->binding->status_bytes;
#ifdef OPEN_MPI
	/* It is C's status, unless Fortran's integers are wider. */
	if (sizeof(MPI_Fint) == sizeof(int) && (uintptr_t)status % _Alignof(MPI_Status) == 0)
		return (const MPI_Status *)status;
#endif
	PMPI_Status_f2c((MPI_Fint *)status, space);
	return space;
}

HOT_INLINE MPI_Count argument_count(const struct mpi_call *call, const struct mpi_side *side, int peer)
{
	if (!side->counts)
		return side->count;
	return call->binding->large ? ((const MPI_Count *)side->counts)[peer]
	                            : argument_integer(call, side->counts, peer);
}

/* A cache of Fortran's predefined datatypes. An entry has the size above the handle. */
enum { ARGUMENT_FORTRAN_SIZES = 16 };
extern _Atomic uint64_t argument_fortran_sizes[ARGUMENT_FORTRAN_SIZES];

/* Set when a size is asked of a datatype that is not known to be predefined, whose handle may be given out again. */
extern THREAD_LOCAL bool argument_was_derived;

/* 0 for a null datatype. */
uint64_t argument_ask_size(const struct mpi_call *call, const void *datatypes, int index);

HOT_INLINE uint64_t argument_size(const struct mpi_call *call, const void *datatypes, int index)
{
	if (call->binding->fortran) {
		uint32_t handle = (uint32_t)((const MPI_Fint *)datatypes)[index];
		uint64_t known = atomic_load_explicit(&argument_fortran_sizes[handle % ARGUMENT_FORTRAN_SIZES],
		                                      memory_order_relaxed);
		return (uint32_t)known == handle && known >> 32 ? known >> 32
		                                                : argument_ask_size(call, datatypes, index);
	}
	MPI_Datatype datatype = ((const MPI_Datatype *)datatypes)[index];
	return datatype == MPI_DOUBLE ? sizeof(double)
	       : datatype == MPI_INT  ? sizeof(int)
	       : datatype == MPI_BYTE ? 1
	                              : argument_ask_size(call, datatypes, index);
}

/* The bytes that a side has for, or from, one peer. */
HOT_INLINE int64_t argument_bytes(const struct mpi_call *call, const struct mpi_side *side, int peer)
{
	MPI_Count count = argument_count(call, side, peer);
	if (count <= 0 || !side->datatypes)
		return 0;
	return (int64_t)((uint64_t)count * argument_size(call, side->datatypes, side->datatype_for_each ? peer : 0));
}

#endif
