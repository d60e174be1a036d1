#include "runtime/mpi/common/arguments.h"

_Atomic uint64_t argument_fortran_sizes[ARGUMENT_FORTRAN_SIZES];

uint64_t argument_ask_size(const struct mpi_call *call, const void *datatypes, int index)
{
	MPI_Datatype datatype = ARGUMENT_HANDLE(call, MPI_Datatype, PMPI_Type_f2c, datatypes, index);
	/* Asking for the size would raise an error that the program's own call should raise. */
	if (!datatype || datatype == MPI_DATATYPE_NULL)
		return 0;
	MPI_Count size;
	PMPI_Type_size_x(datatype, &size);
	/* A derived datatype's handle may be given out again. */
	if (call->binding->fortran &&
	    (datatype == MPI_DOUBLE_PRECISION || datatype == MPI_REAL || datatype == MPI_INTEGER)) {
		uint32_t handle = (uint32_t)((const MPI_Fint *)datatypes)[index];
		argument_fortran_sizes[handle % ARGUMENT_FORTRAN_SIZES] = (uint64_t)size << 32 | handle;
	}
	return (uint64_t)size;
}
