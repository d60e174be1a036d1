#include "runtime/mpi/common/arguments.h"

#include <string.h>

_Atomic uint64_t argument_fortran_sizes[ARGUMENT_FORTRAN_SIZES];

THREAD_LOCAL bool argument_was_derived;

void argument_copy_requests(const struct mpi_call *call, MPI_Request *copy)
{
	if (call->request_count > CALL_FEW_REQUESTS && !call->binding->fortran)
		memcpy(copy, call->requests, (size_t)call->request_count * sizeof(MPI_Request));
	else
		for (int i = 0; i < call->request_count; i++)
			copy[i] = argument_request(call, i);
}

/* MPI_Type_get_envelope would tell, but it fails for a datatype that has large counts. */
static bool is_predefined(MPI_Datatype datatype)
{
	const MPI_Datatype common[] = {
		MPI_DOUBLE_PRECISION, MPI_INTEGER,  MPI_REAL,          MPI_FLOAT,   MPI_CHAR,      MPI_LONG,
		MPI_LONG_LONG,        MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_INT64_T, MPI_UINT64_T,  MPI_DOUBLE_COMPLEX,
		MPI_C_DOUBLE_COMPLEX, MPI_LOGICAL,  MPI_BYTE,          MPI_PACKED,  MPI_DOUBLE_INT};
	for (size_t i = 0; i < sizeof common / sizeof(MPI_Datatype); i++)
		if (datatype == common[i])
			return true;
	return false;
}

uint64_t argument_ask_size(const struct mpi_call *call, const void *datatypes, int index)
{
	MPI_Datatype datatype = ARGUMENT_HANDLE(call, MPI_Datatype, PMPI_Type_f2c, datatypes, index);
	/* Asking for the size would raise an error that the program's own call should raise. */
	if (!datatype || datatype == MPI_DATATYPE_NULL) {
		argument_was_derived = true;
		return 0;
	}
	MPI_Count size;
	PMPI_Type_size_x(datatype, &size);
	if (!is_predefined(datatype)) {
		argument_was_derived = true;
	} else if (call->binding->fortran) {
		uint32_t handle = (uint32_t)((const MPI_Fint *)datatypes)[index];
		argument_fortran_sizes[handle % ARGUMENT_FORTRAN_SIZES] = (uint64_t)size << 32 | handle;
	}
	return (uint64_t)size;
}
